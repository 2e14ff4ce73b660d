cluster: my_cluster
form: [logdir, bc_num_hours]
attributes:
  logdir:
    label: Log directory
    required: true
