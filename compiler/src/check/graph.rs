//! A directed graph, searched without recursion, since a script decides how long its chains are.

pub struct Graph {
    edges: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(nodes: usize) -> Self {
        Self { edges: vec![Vec::new(); nodes] }
    }

    pub fn add_node(&mut self) -> usize {
        self.edges.push(Vec::new());
        self.edges.len() - 1
    }

    pub fn link(&mut self, from: usize, to: usize) {
        self.edges[from].push(to);
    }

    /// Nothing leads on from `node` any more.
    pub fn cut(&mut self, node: usize) {
        self.edges[node].clear();
    }

    /// For each node, a node that stands for its strongly connected component (Kosaraju's method).
    pub fn components(&self) -> Vec<usize> {
        let mut reversed = Self::new(self.edges.len());
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|&to| reversed.link(to, from));
        }
        let mut order = Vec::new();
        let mut seen = vec![false; self.edges.len()];
        (0..self.edges.len()).for_each(|start| self.search(start, &mut seen, |n| order.push(n)));

        let mut components = vec![0; self.edges.len()];
        seen.fill(false);
        for &start in order.iter().rev() {
            reversed.search(start, &mut seen, |node| components[node] = start);
        }
        components
    }

    /// Depth first. Calls `leave` on each unseen node, after all that it leads to.
    fn search(&self, start: usize, seen: &mut [bool], mut leave: impl FnMut(usize)) {
        if std::mem::replace(&mut seen[start], true) {
            return;
        }
        let mut path = vec![(start, self.edges[start].iter())];
        while let Some((node, edges)) = path.last_mut() {
            if let Some(&next) = edges.find(|&&next| !seen[next]) {
                seen[next] = true;
                path.push((next, self.edges[next].iter()));
            } else {
                leave(*node);
                path.pop();
            }
        }
    }
}
