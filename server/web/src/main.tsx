import { render } from "preact";
import { followBoard } from "./core/board";
import { followCatalog } from "./core/catalog";
import { messageOf, setTransport } from "./core/rpc";
import { openSocket } from "./core/socket";
import { followStored } from "./core/stored";
import { followNews } from "./jobs/news";
import { tellNotebook } from "./report/frame";
import { App } from "./shell/App";

const root = document.getElementById("app") as HTMLElement;

function start(): void {
  followStored();
  root.replaceChildren();
  render(<App />, root);
}

if (document.getElementById("report-contents")) {
  import("./report/open")
    .then(({ openReport }) => openReport())
    .then(start, (error) => {
      const message = `This report is damaged or cut short, or the browser is too old for it. (${messageOf(error)})`;
      root.replaceChildren(Object.assign(document.createElement("p"), { className: "empty", textContent: message }));
    });
} else {
  setTransport(openSocket());
  followBoard();
  followCatalog();
  followNews();
  tellNotebook();
  start();
}
