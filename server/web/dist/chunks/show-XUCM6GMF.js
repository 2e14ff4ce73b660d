import{fa as a}from"./chunk-JAULECBF.js";import"./chunk-CM44M7SF.js";import"./chunk-ZPLHDX6W.js";import"./chunk-DJF2NWN6.js";export{a as show};
