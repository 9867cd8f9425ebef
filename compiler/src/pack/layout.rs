//! Writes a plan as nodes, rows and entries.

use super::clauses::{Clause, MAX_LANES};
use super::gaps::Gap;
use super::plan::{Fork, Plan};
use ahash::AHashMap;
use sayso_kernel::index::{BLOCK_ENTRIES, Block, Entry, IndexTables, Node, ROW_TESTS, Row, Split};

/// Pairs of rows on one slot have a loop of their own, which is not worth entering for fewer.
const FEWEST_UNIFORM_PAIRS: usize = 2;
/// A pair of rows for one slot's tests pays its way with this many.
const FEWEST_UNIFORM_TESTS: usize = 7;

/// All but the words.
pub fn lay_out(plan: &Plan) -> IndexTables {
    let mut layout = Layout::default();
    layout.index.nodes.push(Node::default());
    layout.index.rows.push(Row::default());
    let root = layout.node(plan, 0);
    layout.push(root);
    layout.index
}

#[derive(Default)]
struct Layout {
    index: IndexTables,
    /// Where each run of rows starts.
    runs: AHashMap<Vec<Row>, u32>,
}

impl Layout {
    fn push(&mut self, node: Node) -> u32 {
        self.index.nodes.push(node);
        self.index.nodes.len() as u32 - 1
    }

    /// A node that does what the one at `position` does.
    fn copy_of(&self, position: u32) -> Node {
        match position {
            0 => Block { mixed_rows: 1, ..Block::default() }.into(),
            _ => self.index.nodes[position as usize],
        }
    }

    /// The first node of `plan`, which goes on to `next`. All its other nodes are written.
    fn node(&mut self, plan: &Plan, mut next: u32) -> Node {
        let clauses = match plan {
            Plan::Split(fork) => return self.split(fork, next),
            Plan::Bucket(clauses) => clauses,
        };
        let blocks = blocks_of(clauses);
        let Some((first, others)) = blocks.split_first() else { return self.copy_of(next) };
        for clauses in others.iter().rev() {
            let block = self.block(clauses, next);
            next = self.push(block);
        }
        self.block(first, next)
    }

    fn split(&mut self, fork: &Fork, after: u32) -> Node {
        let mut next = after;
        if !matches!(&fork.rest, Plan::Bucket(clauses) if clauses.is_empty()) {
            let rest = self.node(&fork.rest, next);
            next = self.push(rest);
        }
        let mut table = vec![self.copy_of(next); fork.split.size as usize];
        for branch in &fork.branches {
            let next = if branch.has_rest { after } else { next };
            table[branch.choice as usize] = self.node(&branch.plan, next);
        }
        let best = table.iter().map(|node| node.best).max().unwrap_or(0);
        let first = self.index.nodes.len() as u32;
        self.index.nodes.extend(table);
        Split { best, table: first, ..fork.split }.into()
    }

    fn block(&mut self, clauses: &[Clause], next: u32) -> Node {
        let (rows, uniform_pairs) = rows_of(clauses);
        let block = Block {
            best: clauses[0].score.max(self.index.nodes[next as usize].best),
            next,
            first_entry: self.index.entries.len() as u32,
            uniform_pairs: uniform_pairs as u8,
            mixed_rows: (rows.len() - 2 * uniform_pairs) as u8,
            entries: clauses.len() as u8,
            first_row: *self.runs.entry(rows).or_insert_with_key(|rows| {
                self.index.rows.extend(rows);
                (self.index.rows.len() - rows.len()) as u32
            }),
            ..Block::default()
        };
        self.index.entries.extend(
            clauses
                .iter()
                .map(|clause| Entry { rule: clause.rule | clause.mark(), score: clause.score }),
        );
        block.into()
    }
}

/// Cuts a bucket into blocks. Each has few enough lanes that a byte can count its rows.
pub fn blocks_of(mut clauses: &[Clause]) -> Vec<&[Clause]> {
    let mut blocks = Vec::new();
    while !clauses.is_empty() {
        let mut lanes = 0;
        let fitting = clauses.iter().take(BLOCK_ENTRIES).take_while(|clause| {
            lanes += clause.lanes.len();
            lanes <= MAX_LANES
        });
        let (block, others) = clauses.split_at(fitting.count().max(1));
        blocks.push(block);
        clauses = others;
    }
    blocks
}

/// A test, and the entries that need it.
type Test = (Gap, u32);

/// A block's rows, and how many uniform pairs they start with.
pub fn rows_of(clauses: &[Clause]) -> (Vec<Row>, usize) {
    let mut tests: Vec<Test> = Vec::new();
    for (entry, clause) in clauses.iter().enumerate() {
        tests.extend(clause.lanes.iter().map(|&lane| (lane, 1 << entry)));
    }
    tests.sort_unstable();
    tests.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        kept.1 |= if same { next.1 } else { 0 };
        same
    });

    let slots = tests.chunk_by(|a, b| a.0.slot == b.0.slot);
    let runs = slots.flat_map(|run| run.chunks(2 * ROW_TESTS));
    let (uniform, mixed): (Vec<_>, Vec<_>) =
        runs.partition(|run| run.len() >= FEWEST_UNIFORM_TESTS);
    let (uniform, mixed) = if uniform.len() >= FEWEST_UNIFORM_PAIRS {
        (uniform, mixed.concat())
    } else {
        (Vec::new(), tests.clone())
    };
    let pairs = uniform.iter().map(|run| run.split_at(run.len().min(ROW_TESTS)));
    let mut rows: Vec<Row> = pairs.flat_map(|(first, second)| [row(first), row(second)]).collect();
    rows.extend(mixed.chunks(ROW_TESTS).map(row));
    if mixed.is_empty() {
        rows.push(Row::default());
    }
    (rows, uniform.len())
}

fn row(tests: &[Test]) -> Row {
    // Spare lanes read a cell that is being read anyway.
    let key = tests.first().map_or(0, |test| test.0.slot.key);
    let mut row = Row { keys: [key; ROW_TESTS], ..Row::default() };
    for (lane, &(gap, needed_by)) in tests.iter().enumerate() {
        row.set(lane, gap.slot, gap.passing(), needed_by);
    }
    row
}
