mscsim_layer(model PUBLIC Boost::headers)
