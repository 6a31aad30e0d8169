bary_add_plugin(vector vector.cpp constraint.cpp fisher.cpp line.cpp mixture.cpp robust.cpp summary.cpp)
