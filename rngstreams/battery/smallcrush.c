// Runs TestU01's SmallCrush on standard input: 32-bit words, or with the argument "normal" or
// "exponential", doubles that it maps to words through that distribution function.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <testu01/bbattery.h>

static void read_value(void *value, size_t size) {
  if (fread(value, size, 1, stdin) != 1) {
    fputs("the input ended before the battery did\n", stderr);
    exit(1);
  }
}

static unsigned word(void) {
  unsigned bits;
  read_value(&bits, sizeof bits);
  return bits;
}

static unsigned scaled(double p) { return fmin(ldexp(p, 32), 0xFFFFFFFFu); }

static unsigned normal(void) {
  double x;
  read_value(&x, sizeof x);
  return scaled(erfc(x / sqrt(2)) / 2);
}

static unsigned exponential(void) {
  double x;
  read_value(&x, sizeof x);
  return scaled(exp(-x));
}

int main(int argc, char **argv) {
  char *kind = argc > 1 ? argv[1] : "uniform";
  unsigned (*next)(void) = !strcmp(kind, "normal") ? normal : !strcmp(kind, "exponential") ? exponential : word;
  bbattery_SmallCrush(unif01_CreateExternGenBits(kind, next));
  return 0;
}
