mscsim_layer(placement USES model PRIVATE Threads::Threads)
