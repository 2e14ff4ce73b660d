import { render } from "preact";
import { followBoard } from "./core/board";
import { setTransport } from "./core/rpc";
import { openSocket } from "./core/socket";
import { followStored } from "./core/stored";
import { answerNotebook } from "./report/frame";
import { App } from "./shell/App";

setTransport(openSocket());
followBoard();
followStored();
answerNotebook();
render(<App />, document.getElementById("app") as HTMLElement);
