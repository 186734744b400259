mscsim_layer(workload USES model)
