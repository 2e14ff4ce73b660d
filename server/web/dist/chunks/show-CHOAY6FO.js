import{wa as a}from"./chunk-LIR3LXTG.js";import"./chunk-EYSSXVF6.js";import"./chunk-RGVGLQXC.js";import"./chunk-QQXNRC46.js";export{a as show};
