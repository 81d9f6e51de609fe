//! Places nodes in rows, so that every link runs downwards and passes between the nodes on its way.

use geoferry_graph::Graph;

const GAP_ACROSS: f64 = 28.0;
/// Room for the count on a link.
const GAP_DOWN: f64 = 64.0;
const MARGIN: f64 = 12.0;
const SWEEPS: usize = 4;

/// What the layout must know of a node.
pub struct Outline {
    pub width: f64,
    pub height: f64,
    /// How far each port is from the left edge.
    pub inputs: Vec<f64>,
    pub outputs: Vec<f64>,
}

/// A node, or the place where a link passes a row.
#[derive(Default)]
struct Item {
    row: usize,
    left: f64,
    width: f64,
    above: Vec<Pull>,
    below: Vec<Pull>,
}

/// A link to an item in the next row. It is upright where this item is `shift` to the right of that one.
struct Pull {
    other: usize,
    shift: f64,
}

pub struct Layout {
    /// The top left corner of each node.
    pub corners: Vec<[f64; 2]>,
    /// For each link, its x in each row from the sender's to the receiver's, and the y at which it enters and leaves that row.
    pub routes: Vec<Vec<(f64, [f64; 2])>>,
    pub size: [f64; 2],
}

pub fn lay_out(graph: &Graph, outlines: &[Outline]) -> Layout {
    let item = |(row, outline): (usize, &Outline)| Item { row, width: outline.width, ..Item::default() };
    let mut items = Vec::from_iter(rows_of_nodes(graph).into_iter().zip(outlines).map(item));
    // For each link, the items on its way, and how far from their left edge it meets them.
    let mut chains = Vec::new();
    for link in graph.links() {
        let mut chain = vec![(link.from.node, outlines[link.from.node].outputs[link.from.port])];
        for row in items[link.from.node].row + 1..items[link.to.node].row {
            chain.push((items.len(), 0.0));
            items.push(Item { row, ..Item::default() });
        }
        chain.push((link.to.node, outlines[link.to.node].inputs[link.to.port]));
        for &[(upper, leaves), (lower, enters)] in chain.array_windows() {
            items[upper].below.push(Pull { other: lower, shift: enters - leaves });
            items[lower].above.push(Pull { other: upper, shift: leaves - enters });
        }
        chains.push(chain);
    }

    let mut rows = vec![Vec::new(); items.iter().map(|item| item.row + 1).max().unwrap_or(0)];
    items.iter().enumerate().for_each(|(index, item)| rows[item.row].push(index));
    for _ in 0..SWEEPS {
        rows.iter_mut().for_each(|row| arrange(row, &mut items, |item| &item.above));
        rows.iter_mut().rev().for_each(|row| arrange(row, &mut items, |item| &item.below));
    }
    rows.iter_mut().for_each(|row| arrange(row, &mut items, |item| &item.above));
    let leftmost = items.iter().map(|item| item.left).fold(f64::INFINITY, f64::min);
    items.iter_mut().for_each(|item| item.left = (item.left - leftmost + MARGIN).round());

    let mut spans: Vec<[f64; 2]> = Vec::new();
    for row in &rows {
        let top = spans.last().map_or(MARGIN, |[_, bottom]| bottom + GAP_DOWN);
        let heights = row.iter().filter_map(|item| outlines.get(*item)).map(|outline| outline.height);
        spans.push([top, top + heights.fold(0.0, f64::max)]);
    }
    let route = |chain: &Vec<(usize, f64)>| {
        chain.iter().map(|(item, offset)| (items[*item].left + offset, spans[items[*item].row])).collect()
    };
    let right = items.iter().map(|item| item.left + item.width).fold(0.0, f64::max);
    Layout {
        corners: items[..outlines.len()].iter().map(|item| [item.left, spans[item.row][0]]).collect(),
        routes: chains.iter().map(route).collect(),
        size: [right + MARGIN, spans.last().map_or(0.0, |[_, bottom]| *bottom) + MARGIN],
    }
}

/// Each node is below all that feed it, and a source is just above the first that it feeds.
fn rows_of_nodes(graph: &Graph) -> Vec<usize> {
    let mut rows = vec![0; graph.nodes().len()];
    let senders = |node| graph.links().iter().filter(move |link| link.to.node == node).map(|link| link.from.node);
    for &node in graph.order() {
        rows[node] = senders(node).map(|sender| rows[sender] + 1).max().unwrap_or(0);
    }
    for source in (0..rows.len()).filter(|node| senders(*node).next().is_none()) {
        let links = graph.links().iter().filter(|link| link.from.node == source);
        rows[source] = links.map(|link| rows[link.to.node] - 1).min().unwrap_or(0);
    }
    rows
}

/// Moves each item as near to where its links pull it as its neighbours allow.
fn arrange(row: &mut [usize], items: &mut [Item], pulls: impl Fn(&Item) -> &Vec<Pull>) {
    let wish = |index: usize| match pulls(&items[index]).as_slice() {
        [] => items[index].left,
        pulls => pulls.iter().map(|pull| items[pull.other].left + pull.shift).sum::<f64>() / pulls.len() as f64,
    };
    let middle = |index: usize| wish(index) + items[index].width / 2.0;
    row.sort_by(|one, other| middle(*one).total_cmp(&middle(*other)));

    // Items that would overlap move as one block, by the mean of their wishes. A block has their sum and their number.
    let (mut blocks, mut packed) = (Vec::<(f64, usize)>::new(), 0.0);
    for &index in &*row {
        let (mut sum, mut size) = (wish(index) - packed, 1);
        while let Some(before) = blocks.pop_if(|before| before.0 / before.1 as f64 > sum / size as f64) {
            (sum, size) = (sum + before.0, size + before.1);
        }
        blocks.push((sum, size));
        packed += items[index].width + GAP_ACROSS;
    }
    let shifts = blocks.into_iter().flat_map(|(sum, size)| std::iter::repeat_n(sum / size as f64, size));
    packed = 0.0;
    for (&index, shift) in row.iter().zip(shifts) {
        items[index].left = packed + shift;
        packed += items[index].width + GAP_ACROSS;
    }
}
