import { bisectLeft, cumsum } from "d3-array";
import { ArrowDown, ArrowUp } from "lucide";
import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { formatNumber, naturalCompare } from "../core/format";
import { useSize } from "../core/hooks";
import { Icon } from "./Icon";
import { Resizer } from "./Resizer";
import { useVirtual } from "./virtual";

export type CellValue = string | number | boolean | null | undefined;

export interface Column<Row> {
  id: string;
  title: ComponentChildren;
  hint?: string;
  /** What the column sorts by, and shows unless it has `render`. Without it the column does not sort. */
  value?: (row: Row) => CellValue;
  render?: (row: Row) => ComponentChildren;
  /** What a cell says on hover, if that is not its value. */
  cellHint?: (row: Row) => string | undefined;
  numeric?: boolean;
  /** Set if a first click sorts a numeric column upwards. */
  lowestFirst?: boolean;
  /** In pixels; columns share any room that is left in proportion. */
  width?: number;
}

export interface Sort {
  id: string;
  descending: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  /** With `onSort` the caller holds the order; without, this is the first order. */
  sort?: Sort | null;
  onSort?: (sort: Sort) => void;
  /** Set if the rows already are in that order. */
  sorted?: boolean;
  /** Keeps the first column in view while the others scroll. */
  pinFirst?: boolean;
  selected?: (row: Row) => boolean;
  onRowClick?: (row: Row, event: MouseEvent | KeyboardEvent) => void;
  onRowHover?: (row: Row | null) => void;
}

const ROW_HEIGHT = 26;
/** Cells are drawn this many pixels beyond the table's sides. */
const SIDE_MARGIN = 300;
const isMissing = (value: CellValue) => value === null || value === undefined || Number.isNaN(value);

/** Missing values come last in either direction. */
export function sortRows<Row>(rows: readonly Row[], value: (row: Row) => CellValue, descending: boolean): Row[] {
  const keyed = rows.map((row) => ({ row, key: value(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (isMissing(a) || isMissing(b)) return Number(isMissing(a)) - Number(isMissing(b));
    const numbers = typeof a === "number" && typeof b === "number";
    const order = numbers ? Number(a > b) - Number(a < b) : naturalCompare(String(a), String(b));
    return descending ? -order : order;
  });
  return keyed.map(({ row }) => row);
}

function Cell<Row>({ column, row }: { column: Column<Row>; row: Row }) {
  const value = column.value?.(row);
  return (
    <td
      class={column.numeric ? "numeric" : ""}
      title={column.cellHint?.(row) ?? (isMissing(value) ? undefined : String(value))}
    >
      {column.render ? column.render(row) : typeof value === "number" ? formatNumber(value) : String(value ?? "")}
    </td>
  );
}

/** A sortable table that draws only the cells in view. It fills a flex parent, or grows to its `max-height`. */
export function Table<Row>(props: TableProps<Row>) {
  const { columns, onRowClick, onRowHover } = props;
  const ref = useRef<HTMLDivElement>(null);
  const [ownSort, setOwnSort] = useState(props.sort);
  const sort = props.onSort ? props.sort : ownSort;
  const sortValue = props.sorted ? undefined : columns.find((column) => column.id === sort?.id)?.value;
  const rows = useMemo(
    () => (sortValue ? sortRows(props.rows, sortValue, sort?.descending ?? false) : props.rows),
    [props.rows, sortValue, sort?.descending],
  );
  const items = useVirtual(ref, { count: rows.length, estimateSize: () => ROW_HEIGHT }).getVirtualItems();
  const above = items[0]?.index ?? 0;
  const [dragged, setDragged] = useState<ReadonlyMap<string, number>>(new Map());
  const widths = columns.map((column) => dragged.get(column.id) ?? column.width ?? (column.numeric ? 96 : 160));
  // The others keep the widths that they have, or the edge would not follow the pointer.
  const resize = (id: string) => (to?: number) => {
    const heads = ref.current?.querySelectorAll("th");
    const now = columns.map((column, at) => [column.id, heads?.[at]?.offsetWidth ?? widths[at]] as const);
    setDragged(new Map(to === undefined ? [] : [...now, [id, to]]));
  };
  const { width } = useSize(ref);
  const [scrolled, setScrolled] = useState(0);
  const edges = cumsum(widths);
  const first = Math.max(bisectLeft(edges, scrolled - SIDE_MARGIN), 1);
  const drawn = columns.slice(first, bisectLeft(edges, scrolled + width + 2 * SIDE_MARGIN) + 1);
  const header = (column: Column<Row>, index: number) => {
    const active = sort?.id === column.id;
    const descending = active ? !sort.descending : Boolean(column.numeric && !column.lowestFirst);
    return (
      <th
        key={column.id}
        scope="col"
        class={column.numeric ? "numeric" : ""}
        style={{ width: `${widths[index]}px` }}
        title={column.hint ?? (typeof column.title === "string" ? column.title : undefined)}
        aria-sort={active ? (sort.descending ? "descending" : "ascending") : undefined}
      >
        {column.value ? (
          <button type="button" onClick={() => (props.onSort ?? setOwnSort)({ id: column.id, descending })}>
            <span class="ellipsis">{column.title}</span>
            {active && <Icon icon={sort.descending ? ArrowDown : ArrowUp} size={12} />}
          </button>
        ) : (
          column.title
        )}
        <Resizer
          label={`Width of ${typeof column.title === "string" ? column.title : "the column"}`}
          least={40}
          value={dragged.get(column.id)}
          onChange={resize(column.id)}
        />
      </th>
    );
  };
  return (
    <div
      ref={ref}
      class={props.pinFirst ? "table pin-first" : "table"}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must be reachable by keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollLeft } }) => setScrolled(scrollLeft - (scrollLeft % SIDE_MARGIN))}
    >
      <table aria-label={props.label} style={{ [dragged.size ? "width" : "minWidth"]: `${edges.at(-1)}px` }}>
        <thead>
          <tr>{columns.map(header)}</tr>
        </thead>
        <tbody onPointerLeave={() => onRowHover?.(null)}>
          {above > 0 && <tr class="filler" style={{ height: `${above * ROW_HEIGHT}px` }} />}
          {items.map(({ index }) => (
            <tr
              key={index}
              class={`${props.selected?.(rows[index]) ? "selected" : ""}${onRowClick ? " clickable" : ""}`}
              tabIndex={onRowClick && 0}
              onClick={(event) => onRowClick?.(rows[index], event)}
              onKeyDown={(event) =>
                event.key === "Enter" && event.target === event.currentTarget && onRowClick?.(rows[index], event)
              }
              onPointerEnter={() => onRowHover?.(rows[index])}
            >
              <Cell column={columns[0]} row={rows[index]} />
              {first > 1 && <td colSpan={first - 1} />}
              {drawn.map((column) => (
                <Cell key={column.id} column={column} row={rows[index]} />
              ))}
            </tr>
          ))}
          {above + items.length < rows.length && (
            <tr class="filler" style={{ height: `${(rows.length - above - items.length) * ROW_HEIGHT}px` }} />
          )}
        </tbody>
      </table>
    </div>
  );
}
