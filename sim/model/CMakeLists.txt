mscsim_layer(model PUBLIC Boost::headers PRIVATE Threads::Threads)
