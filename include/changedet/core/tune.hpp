#pragma once
#ifndef TUNE
#define TUNE(N,D) (D)
#define TRACE(...)
#endif
