//! A picture of strategies: their blocks, their branches, and what may fill each.

use super::{Budget, Diagram, ExportError, Shape};
use crate::behaviour::Repertoire;
use sayso_agents::stage::format::{Behaviour, Block, Strategy, members};

pub(super) fn draw(
    diagram: &mut Diagram,
    all: &Repertoire,
    strategy: &Strategy,
    budget: &mut Budget,
) -> Result<(), ExportError> {
    let start = diagram
        .node(Shape::Oval, &format!("strategy {}\n{}", strategy.name, list(&strategy.roles, ", ")));
    let mut nodes = Vec::new();
    for block in &strategy.blocks {
        let label = label(all, strategy, block);
        budget.spend(label.len())?;
        nodes.push(diagram.node(Shape::Box, &label));
    }
    let end = diagram.node(Shape::Oval, &format!("{} ends", strategy.name));
    let awaited = strategy.blocks.iter().fold(0, |set, block| set | block.after);
    for (at, (block, &node)) in strategy.blocks.iter().zip(&nodes).enumerate() {
        if block.is_branch() {
            diagram.edge(start, node, &format!("on {}", list(&block.events, " or ")));
        } else if block.after == 0 {
            diagram.edge(start, node, "");
        }
        members(block.after).for_each(|before| diagram.edge(nodes[before], node, ""));
        if !block.is_branch() && awaited >> at & 1 == 0 {
            diagram.edge(node, end, "");
        } else {
            let outros = all.category(&block.category).filter(|it| it.is_outro);
            outros.for_each(|it| diagram.edge(node, end, &it.name));
        }
    }
    Ok(())
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    Vec::from_iter(items.into_iter().map(|it| it.to_string())).join(between)
}

fn label(all: &Repertoire, strategy: &Strategy, block: &Block) -> String {
    let filling = |it: &Behaviour| {
        let (lead, outro) =
            (if it.is_default() { "" } else { "or " }, if it.is_outro { ", outro" } else { "" });
        format!("{lead}{} ({}){outro}", it.name, list(&it.tracks, ", "))
    };
    let mut lines =
        vec![format!("{} {}", if block.is_branch() { "branch" } else { "block" }, block.name)];
    lines.extend(all.category(&block.category).map(filling));
    let locked = members(block.locks).filter_map(|at| strategy.blocks.get(at)).map(|it| &it.name);
    lines.extend((block.locks != 0).then(|| format!("locks out {}", list(locked, ", "))));
    lines.join("\n")
}
