bary_add_encoder(pixels pixels.cpp)
