name: tbgo
category: Interactive Apps
role: batch_connect
description: Dashboards for TensorBoard logs, on a compute node.
