bary_add_encoder(date date.cpp calendar.cpp stamps.cpp)
