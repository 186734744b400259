mscsim_layer(control USES model msc placement)
