bary_add_plugin(sphere sphere.cpp landmarks.cpp)
