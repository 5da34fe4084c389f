// Each outermost group as a tree of its merges.
import { addSvg, byId, explain, fitted, sayNothing, textWidth, whenPicked } from './dom';
import { isChosen, type Part, type View } from './scene';
import { listed, percent } from './words';

const ROW = 21;
const STEP = 32;
const WIDEST_NAME = 160;

function drawTree(box: HTMLElement, group: Part, view: View) {
  const tree = d3.hierarchy(group, ({ parts }) => parts);
  const height = group.names.length * ROW;
  const root = d3.cluster<Part>().size([height, 1]).separation(() => 1)(tree);
  const names = Math.min(WIDEST_NAME, d3.max(group.names, (name) => textWidth(name)) ?? 0) + 8;
  const xOf = (node: d3.HierarchyNode<Part>) => names + (node.height > 0 ? 30 + (node.height - 1) * STEP : 0);
  const svg = addSvg(box, xOf(root) + 22, height);
  // What joins the modules has no colour of its own.
  const tintOf = ({ data }: d3.HierarchyNode<Part>) => data.tint ?? 'var(--muted)';
  svg.selectAll('path').data(root.links()).join('path').attr('class', 'branch').style('--tint', ({ source }) => tintOf(source))
    .attr('d', ({ source, target }) => `M${xOf(target)},${target.x}H${xOf(source)}V${source.x}`);
  for (const node of root.descendants()) {
    const part = node.data;
    if (node.height === 0) {
      const name = svg.append('text').attr('x', names - 6).attr('y', node.x + 4).attr('text-anchor', 'end');
      explain(name.text(fitted(part.names[0], names - 7)).node(), part.names[0]);
      continue;
    }
    const joint = svg.append('g').attr('class', 'joint').classed('chosen', isChosen(part, view.chosen))
      .style('--tint', tintOf(node)).attr('transform', `translate(${xOf(node)},${node.x})`);
    // A later merge has so many joint states that chance alone inflates its figure.
    if (node.height === 1) {
      joint.append('rect').attr('x', -19).attr('y', -8).attr('width', 38).attr('height', 16).attr('rx', 8);
      joint.append('text').attr('y', 4).text(part.strength < 0.01 ? '<1%' : percent(part.strength));
    } else {
      joint.append('circle').attr('r', 5);
    }
    explain(joint.node(), `${listed(part.names, 8)} · group ${part.id}`);
    whenPicked(joint.node(), `joint ${part.id}`, () => view.choose(part.names));
  }
}

export function drawHierarchy(view: View) {
  const box = byId('hierarchy');
  if (view.scene.trees.length === 0) return sayNothing(box, 'There are no groups in this window.');
  const scrolled = box.scrollTop;
  box.replaceChildren();
  for (const group of [...view.scene.trees].sort((a, b) => b.names.length - a.names.length)) drawTree(box, group, view);
  box.scrollTop = scrolled;
}
