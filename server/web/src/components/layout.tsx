import { CircleAlert, type IconNode, Info, TriangleAlert } from "lucide";
import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { messageOf } from "../core/rpc";
import { Icon } from "./Icon";

/** A tab's one row of controls. It wraps in a narrow frame. */
export function Toolbar(props: { class?: string; children: ComponentChildren }) {
  return <div class={`toolbar ${props.class ?? ""}`}>{props.children}</div>;
}

interface CardProps {
  title: ComponentChildren;
  /** Quiet text or badges after the title. */
  detail?: ComponentChildren;
  /** Buttons at the right of the title. */
  actions?: ComponentChildren;
  class?: string;
  children?: ComponentChildren;
}

export function Card({ title, detail, actions, children, ...rest }: CardProps) {
  return (
    <article class={`card ${rest.class ?? ""}`}>
      <div class="card-head">
        <div class="card-caption">
          <h3 class="ellipsis" title={typeof title === "string" ? title : undefined}>
            {title}
          </h3>
          <span class="card-detail">{detail}</span>
        </div>
        <span class="card-actions">{actions}</span>
      </div>
      <div class="card-body">
        <Boundary>{children}</Boundary>
      </div>
    </article>
  );
}

/** Says why there is nothing here, and what to do. */
export function EmptyState(props: { icon?: IconNode; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      {props.icon && <Icon icon={props.icon} size={28} />}
      <p class="empty-title">{props.title}</p>
      <div class="empty-body">{props.children}</div>
    </div>
  );
}

export function Notice({ tone = "info", children }: { tone?: "info" | "warn" | "bad"; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <Icon icon={{ info: Info, warn: TriangleAlert, bad: CircleAlert }[tone]} />
      <div class="grow">{children}</div>
    </div>
  );
}

/** Without a fraction, it shows that work is going on. */
export function Progress({ label, fraction }: { label: string; fraction?: number }) {
  const percent = fraction === undefined ? undefined : Math.round(100 * fraction);
  return (
    <div class="progress" role="progressbar" aria-label={label} aria-valuenow={percent}>
      <div class={percent === undefined ? "sweeping" : ""} style={{ width: `${percent ?? 30}%` }} />
    </div>
  );
}

export function Loading({ label = "Loading", fraction }: { label?: string; fraction?: number }) {
  return (
    <div class="empty loading">
      <Progress label={label} fraction={fraction} />
      <p class="muted">{label}</p>
    </div>
  );
}

/** Keeps an error in drawing one part from taking the page down. */
export function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((caught) => console.error(caught));
  return error ? <Notice tone="bad">This could not be drawn: {messageOf(error)}</Notice> : children;
}
