import { render } from "preact";
import { followBoard } from "./core/board";
import { setTransport } from "./core/rpc";
import { openSocket } from "./core/socket";
import { followStored } from "./core/stored";
import { App } from "./shell/App";

setTransport(openSocket());
followBoard();
followStored();
render(<App />, document.getElementById("app") as HTMLElement);
