import{wa as a}from"./chunk-JSJW5MJU.js";import"./chunk-JKDVLGFZ.js";import"./chunk-E4L4N2XR.js";import"./chunk-53TAWHE3.js";export{a as show};
