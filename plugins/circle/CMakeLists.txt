bary_add_plugin(circle circle.cpp angles.cpp sweep.cpp)
