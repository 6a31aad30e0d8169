bary_add_encoder(bag bag.cpp)
