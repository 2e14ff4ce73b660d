// The graph itself. It is styled by attributes alone, so that a download looks like the page.

import { type ThemeColors, themeColors } from "../core/theme";
import { type Colouring, mix } from "./colours";
import { type Box, type Edge, HEADER, type Picture, pathThrough } from "./picture";
import { BORDER } from "./types";

interface DrawingProps {
  picture: Picture;
  colours: Colouring;
  selected: number;
  /** If given, everything else fades. */
  traced?: ReadonlySet<number>;
}

const FADED = 0.22;

export function Drawing({ picture, colours, selected, traced }: DrawingProps) {
  const theme = themeColors.value;
  const box = (b: Box) => (
    <BoxShape
      key={b.node.id}
      box={b}
      theme={theme}
      colours={colours}
      selected={b.node.id === selected}
      faded={traced?.has(b.node.id) === false}
    />
  );
  const touches = ({ link }: Edge) => link.from === selected || link.to === selected;
  const isTraced = ({ link }: Edge) => [link.from, link.to].every((id) => id === BORDER || traced?.has(id));
  return (
    <g class="graph-drawing" font-family={theme.font} font-size="12" text-anchor="middle">
      {picture.boxes.filter((b) => b.open).map(box)}
      <g fill="none" pointer-events="none">
        {picture.edges
          .filter((edge) => !edge.quiet || touches(edge))
          .map((edge) => (
            <EdgeShape
              key={edge.key}
              edge={edge}
              theme={theme}
              lit={traced ? isTraced(edge) : touches(edge)}
              faded={traced && !isTraced(edge)}
            />
          ))}
      </g>
      {picture.captions.map(({ x, y }) => (
        <text
          key={`${x} ${y}`}
          x={x}
          y={y}
          fill={theme.muted}
          font-size="10.5"
          text-anchor="start"
          pointer-events="none"
        >
          Set aside
        </text>
      ))}
      {picture.boxes.filter((b) => !b.open).map(box)}
    </g>
  );
}

interface BoxProps {
  box: Box;
  theme: ThemeColors;
  colours: Colouring;
  selected: boolean;
  faded: boolean;
}

function BoxShape({ box, theme, colours, selected, faded }: BoxProps) {
  const { node, width, height, open, title } = box;
  const tint = colours.tintOf(node);
  const isOp = node.kind === "op";
  const plain = isOp ? theme.surface : theme.surface2;
  const fill = tint ? mix(theme.surface, tint.hue, tint.strength) : plain;
  const outline = tint ? mix(theme.surface, tint.hue, open ? 0.45 : 0.7) : theme.borderStrong;
  const figure = colours.figureOf?.(node);
  const subtitle = open || !box.subtitle ? "" : figure || box.subtitle;
  const titleY = open ? 17 : subtitle ? 16 : 18;
  const middle = isOp || open ? width / 2 : width / 2 - 8;
  const radius = isOp ? 5 : 8;
  return (
    <g
      class="graph-node"
      data-id={node.id}
      transform={`translate(${box.x} ${box.y})`}
      opacity={faded ? FADED : undefined}
      role="treeitem"
      tabindex={0}
      data-label={node.label}
      aria-selected={selected}
      aria-expanded={isOp ? undefined : open}
    >
      <title>{[node.label, node.op, node.aside && `Set aside: ${node.aside}`].filter(Boolean).join("\n")}</title>
      {node.kind === "series" && !open && (
        <rect x={4} y={4} width={width} height={height} rx={radius} fill={fill} stroke={outline} />
      )}
      <rect
        class="graph-outline"
        width={width}
        height={height}
        rx={radius}
        fill={open ? mix(theme.surface, tint?.hue ?? theme.muted, 0.04) : fill}
        stroke={selected ? theme.accent : outline}
        stroke-width={selected ? 2 : 1}
        stroke-dasharray={node.op === "(missing)" ? "4 3" : undefined}
      />
      {open && <path d={`M1,${HEADER}V8a7,7 0 0 1 7,-7H${width - 8}a7,7 0 0 1 7,7V${HEADER}z`} fill={fill} />}
      <text x={middle} y={titleY} fill={box.aside && !tint ? theme.muted : theme.text} font-weight={isOp ? 400 : 500}>
        {title}
      </text>
      {subtitle && (
        <text x={middle} y={30} fill={figure ? theme.text : theme.muted} font-size="10.5">
          {subtitle}
        </text>
      )}
      {!isOp && (
        <g class="graph-toggle" transform={`translate(${width - 14} ${open ? HEADER / 2 : height / 2})`}>
          <circle r={9} fill={theme.text} fill-opacity={0} />
          <path
            d={open ? "M-4,0h8" : "M-4,0h8M0,-4v8"}
            stroke={theme.muted}
            stroke-width={1.4}
            stroke-linecap="round"
          />
        </g>
      )}
    </g>
  );
}

function EdgeShape({ edge, theme, lit, faded }: { edge: Edge; theme: ThemeColors; lit: boolean; faded?: boolean }) {
  const { link, points, label } = edge;
  const colour = lit ? theme.accent : mix(theme.surface, theme.muted, 0.65);
  const [start, end] = [points[0], points[points.length - 1]];
  const before = points.findLast(({ y }) => y !== end.y) ?? start;
  const down = end.y >= before.y ? 1 : -1;
  return (
    <g class="graph-edge" opacity={faded ? FADED : undefined}>
      <path
        d={pathThrough(
          link.to === BORDER ? points : points.map((p) => (p.y === end.y ? { x: p.x, y: p.y - 5 * down } : p)),
        )}
        stroke={colour}
        stroke-width={Math.min(3.2, 1 + Math.max(0, Math.log10(link.elements) - 1) / 3)}
        stroke-dasharray={link.tensors ? undefined : "3 3"}
      />
      {link.to !== BORDER && <path d={`M${end.x},${end.y}l-4,${-7 * down}h8z`} fill={colour} />}
      {label && (
        <text
          x={label.x}
          y={label.y + 9}
          fill={lit ? theme.accent : theme.muted}
          font-size="10"
          text-anchor="start"
          stroke={theme.surface}
          stroke-opacity={0.7}
          stroke-width={2.5}
          paint-order="stroke"
        >
          {label.text}
        </text>
      )}
    </g>
  );
}
