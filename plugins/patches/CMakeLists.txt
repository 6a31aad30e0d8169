bary_add_plugin(patches patches.cpp assembly.cpp colours.cpp descriptor.cpp illustration.cpp picture.cpp pixels.cpp quality.cpp survey.cpp)
