mscsim_layer(msc USES model PRIVATE Threads::Threads)
