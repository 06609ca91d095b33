opscope_library(tensor PUBLIC fmt::fmt Threads::Threads)
