import{fa as a}from"./chunk-HSO7IEAP.js";import"./chunk-V2S46JR3.js";import"./chunk-2OZLM3CZ.js";import"./chunk-MU72HK3W.js";export{a as show};
