import { render } from "preact";
import { followBoard } from "./core/board";
import { setTransport } from "./core/rpc";
import { openSocket } from "./core/socket";
import { App } from "./shell/App";

setTransport(openSocket());
followBoard();
render(<App />, document.getElementById("app") as HTMLElement);
