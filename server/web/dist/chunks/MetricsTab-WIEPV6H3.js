import{v as n,x as o}from"./chunk-3H5FHQSM.js";function r(){return o("div",{class:"content",children:n.value.join(", ")})}export{r as MetricsTab};
