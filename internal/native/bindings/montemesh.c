/* The worker protocol and the streams of montemesh. It needs C99 and POSIX. */
#define _POSIX_C_SOURCE 200809L

#include "montemesh.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__) && defined(__GNUC__) && !defined(MM_PORTABLE)
#include <wmmintrin.h>
#define MM_AESNI
#endif

enum { REQUESTS = 3, ANSWERS = 4, LAYERS = 1024, MAX_PARAMS = 256, AHEAD = 8 };

typedef struct { uint64_t low, high; } block;

struct mm_sample {
    uint64_t index, position;
    uint64_t ahead[AHEAD], end; /* draws up to end, each at its number modulo AHEAD */
    int skipped;
    char failure[512];
};

static block key[8];
static struct { double normal[LAYERS + 1], exponential[LAYERS + 1]; } edges;
static struct { char *name; double usual, value; } params[MAX_PARAMS];
static int param_count;
static FILE *answers;
static char *parked; /* the state that the next sample goes on from */
static size_t parked_size;

static void decline(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("decline ", answers);
    vfprintf(answers, format, arguments);
    fputs("\n", answers);
    va_end(arguments);
    exit(1);
}

static void *resize(void *memory, size_t size) {
    if (!(memory = realloc(memory, size + 1))) decline("out of memory");
    return memory;
}

/* ARS-7 */

static uint32_t mixed[256]; /* what a byte in row 0 adds to its column in a round of AES */
static int has_aes;

static uint8_t twice(uint8_t b) { return (uint8_t)(b << 1 ^ (b >> 7) * 0x1B); }

static void prepare_cipher(void) {
    uint8_t powers[255], inverses[256] = {0}, power = 1;
    for (int i = 0; i < 255; i++, power ^= twice(power)) powers[i] = power;
    for (int i = 0; i < 255; i++) inverses[powers[i]] = powers[(255 - i) % 255];
    for (int b = 0; b < 256; b++) {
        uint32_t v = inverses[b], spread = v ^ v << 1 ^ v << 2 ^ v << 3 ^ v << 4;
        uint8_t s = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
        mixed[b] = twice(s) | (uint32_t)s << 8 | (uint32_t)s << 16 | (uint32_t)(twice(s) ^ s) << 24;
    }
#ifdef MM_AESNI
    has_aes = __builtin_cpu_supports("aes");
#endif
}

static inline uint64_t column(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int last) {
    a = mixed[a & 255], b = mixed[b >> 8 & 255], c = mixed[c >> 16 & 255], d = mixed[d >> 24];
    if (last) return (a >> 8 & 0xFF) | (b & 0xFF00) | (c & 0xFF0000) | (d << 8 & 0xFF000000);
    return a ^ (b << 8 | b >> 24) ^ (c << 16 | c >> 16) ^ (d << 24 | d >> 8);
}

#ifdef MM_AESNI
/* Enciphers four counters in a row, which takes the CPU little longer than one. */
__attribute__((target("aes"))) static void encipher_four(uint64_t low, uint64_t high, uint64_t *out) {
    const __m128i *keys = (const __m128i *)key;
    __m128i k = _mm_loadu_si128(keys), one = _mm_set_epi64x(1, 0), a = _mm_set_epi64x((int64_t)high, (int64_t)low);
    __m128i b = _mm_add_epi64(a, one), c = _mm_add_epi64(b, one), d = _mm_add_epi64(c, one);
    a ^= k, b ^= k, c ^= k, d ^= k;
    for (int round = 1; k = _mm_loadu_si128(keys + round), round < 7; round++)
        a = _mm_aesenc_si128(a, k), b = _mm_aesenc_si128(b, k), c = _mm_aesenc_si128(c, k), d = _mm_aesenc_si128(d, k);
    _mm_storeu_si128((__m128i *)out, _mm_aesenclast_si128(a, k));
    _mm_storeu_si128((__m128i *)out + 1, _mm_aesenclast_si128(b, k));
    _mm_storeu_si128((__m128i *)out + 2, _mm_aesenclast_si128(c, k));
    _mm_storeu_si128((__m128i *)out + 3, _mm_aesenclast_si128(d, k));
}
#endif

static block encipher(uint64_t low, uint64_t high) {
    low ^= key[0].low, high ^= key[0].high;
    for (int round = 1; round < 8; round++) {
        uint32_t a = (uint32_t)low, b = (uint32_t)(low >> 32), c = (uint32_t)high, d = (uint32_t)(high >> 32);
        low = (column(a, b, c, d, round == 7) | column(b, c, d, a, round == 7) << 32) ^ key[round].low;
        high = (column(c, d, a, b, round == 7) | column(d, a, b, c, round == 7) << 32) ^ key[round].high;
    }
    return (block){low, high};
}

static void draw_ahead(mm_sample *s) {
#ifdef MM_AESNI
    if (has_aes) {
        s->end = (s->position / AHEAD + 1) * AHEAD;
        encipher_four(s->index, (s->end - AHEAD) / 2, s->ahead);
        return;
    }
#endif
    block pair = encipher(s->index, s->position / 2);
    s->end = (s->position | 1) + 1;
    s->ahead[(s->end - 2) % AHEAD] = pair.low, s->ahead[(s->end - 1) % AHEAD] = pair.high;
}

static inline uint64_t draw(mm_sample *s) {
    if (s->position >= s->end) draw_ahead(s);
    return s->ahead[s->position++ % AHEAD];
}

uint64_t mm_bits(mm_sample *s) { return draw(s); }

static double uniform(uint64_t bits) { return (double)(int64_t)(bits >> 12) * 0x1p-52; }

double mm_uniform(mm_sample *s) { return uniform(draw(s)); }

/* The ziggurats, step for step as in package rngstreams */

/* Rounds a product, so that no compiler fuses it with a sum. */
static double times(double x, double y) {
    volatile double product = x * y;
    return product;
}

static block retries_of(const mm_sample *s) { return (block){s->index, UINT64_C(1) << 63 | (s->position - 1)}; }

static block retry(block *counter) {
    block bits = encipher(counter->low, counter->high);
    counter->high += UINT64_C(1) << 50;
    return bits;
}

static double half_expm1(double x, double *bottom) {
    double s = times(x, x), even = 17297280 + times(s, 1995840 + times(s, 25200 + times(s, 56)));
    double odd = times(x, 8648640 + times(s, 277200 + times(s, 1512 + s)));
    *bottom = even - odd;
    return odd;
}

static int under_wedge(double u, double rise, double full_rise) {
    double gap = times(u, full_rise) - rise, bottom, full_bottom;
    if (fabs(gap) > rise * full_rise) return gap < 0;
    double top = half_expm1(rise, &bottom), full_top = half_expm1(full_rise, &full_bottom);
    return u * full_top * bottom < top * full_bottom;
}

static double exponential(uint64_t bits, block *counter) {
    for (double shift = 0;;) {
        double outer = edges.exponential[bits % LAYERS], inner = edges.exponential[bits % LAYERS + 1];
        double x = times(uniform(bits), outer);
        if (x < inner) return shift + x;
        block more = retry(counter);
        if (bits % LAYERS > 0) {
            if (under_wedge(uniform(more.low), outer - x, outer - inner)) return shift + x;
        } else if ((shift += inner) + inner > 128) {
            shift = 0;
        }
        bits = more.high;
    }
}

double mm_exponential(mm_sample *s) {
    uint64_t bits = draw(s);
    block counter = retries_of(s);
    return exponential(bits, &counter);
}

static double normal_tail(block *counter) {
    for (double start = edges.normal[1];;) {
        block more = retry(counter);
        double x = exponential(more.low, counter) / start, y = exponential(more.high, counter);
        if (2 * y > x * x && start + x < 13) return start + x;
    }
}

double mm_normal(mm_sample *s) {
    uint64_t bits = draw(s);
    for (block counter = retries_of(s);;) {
        double outer = edges.normal[bits % LAYERS], inner = edges.normal[bits % LAYERS + 1];
        double x = times(2 * uniform(bits) - 1, outer);
        if (fabs(x) < inner) return x;
        if (bits % LAYERS == 0) return copysign(normal_tail(&counter), x);
        block more = retry(&counter);
        if (under_wedge(uniform(more.low), times(outer - x, outer + x) / 2, times(outer - inner, outer + inner) / 2)) return x;
        bits = more.high;
    }
}

/* The sample */

uint64_t mm_index(const mm_sample *s) { return s->index; }

static int find_param(const char *name) {
    for (int i = 0; i < param_count; i++)
        if (!strcmp(params[i].name, name)) return i;
    decline("the program has no parameter %.100s among those that it gives mm_serve", name);
    return 0;
}

double mm_param(const mm_sample *s, const char *name) {
    (void)s;
    return params[find_param(name)].value;
}

void mm_skip(mm_sample *s) { s->skipped = 1; }

void mm_fail(mm_sample *s, const char *message) {
    snprintf(s->failure, sizeof s->failure, "%s", *message ? message : "it failed");
    for (char *c = s->failure; (c = strchr(c, '\n'));) *c = ' ';
}

int mm_unpack(mm_sample *s, void *state, size_t size) {
    if (parked_size != sizeof s->position + size) return 0;
    memcpy(&s->position, parked, sizeof s->position);
    s->end = 0;
    memcpy(state, parked + sizeof s->position, size);
    return 1;
}

/* The protocol */

static char *input;
static size_t input_start, input_end, input_room;

/* Reads more of the requests, and ends the program when they end. */
static void await(void) {
    if (input_start == input_end) input_start = input_end = 0;
    if (input_end == input_room) input = resize(input, input_room = 2 * input_room + 4096);
    ssize_t n = read(REQUESTS, input + input_end, input_room - input_end);
    if (n > 0) input_end += (size_t)n;
    else if (n == 0 || errno != EINTR) exit(0);
}

/* What these two return lasts until either is called again. */
static char *read_bytes(size_t size) {
    while (input_end - input_start < size) await();
    return input + (input_start += size) - size;
}

static char *read_line(void) {
    char *end;
    while (input_start == input_end || !(end = memchr(input + input_start, '\n', input_end - input_start))) await();
    *end = 0;
    return read_bytes((size_t)(end + 1 - input) - input_start);
}

void mm_pack(mm_sample *s, const void *state, size_t size) {
    static time_t looked;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    time_t hundredths = now.tv_sec * 100 + now.tv_nsec / 10000000;
    if (hundredths == looked) return;
    if (!looked) fputs("packs\n", answers), fflush(answers);
    looked = hundredths;
    struct pollfd requests = {REQUESTS, POLLIN, 0};
    if (input_start == input_end && poll(&requests, 1, 0) < 1) return;
    read_line(); /* during a run, the node says only "pack" */
    fprintf(answers, "state %" PRIu64 " %zu\n", s->index, sizeof s->position + size);
    fwrite(&s->position, sizeof s->position, 1, answers);
    fwrite(state, 1, size, answers);
    fflush(answers);
}

/* Splits a list that commas or spaces part. */
static char **split(const char *list, size_t *count) {
    char **words = resize(NULL, (strlen(list) + 1) * sizeof *words), *rest;
    char *copy = strcpy(resize(NULL, strlen(list)), list);
    for (*count = 0; (words[*count] = strtok_r(*count ? NULL : copy, ", ", &rest));) ++*count;
    return words;
}

static double number_of(const char *name, const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (!strcmp(text, "true") || !strcmp(text, "false")) return *text == 't';
    if (end == text || *end) decline("the parameter %.100s must be a number, not %.100s", name, text);
    return value;
}

static void declare_params(const char *list) {
    size_t count;
    char **words = split(list ? list : "", &count);
    if (count > MAX_PARAMS) decline("the program has over %d parameters", MAX_PARAMS);
    for (; (size_t)param_count < count; param_count++) {
        char *name = words[param_count], *usual = strchr(name, '=');
        if (!usual) decline("give mm_serve the parameter %.100s with its default, like vol=0.2", name);
        *usual++ = 0;
        params[param_count].name = name, params[param_count].usual = number_of(name, usual);
    }
    free(words);
}

static void run(uint64_t first, size_t count, char **names, size_t width, void (*sample)(mm_sample *, double *)) {
    static double *values;
    static mm_sample s;
    values = resize(values, count * width * sizeof *values);
    size_t done = 0;
    for (*s.failure = 0; done < count; done++) {
        double *out = values + done * width;
        for (size_t i = 0; i < width; i++) out[i] = NAN;
        s.index = first + done, s.position = s.end = 0, s.skipped = 0;
        sample(&s, out);
        parked_size = 0;
        for (size_t i = 0; i < width && !*s.failure; i++) {
            if (s.skipped) out[i] = NAN;
            else if (isnan(out[i])) snprintf(s.failure, sizeof s.failure, "the output %.100s is NaN, or was not set", names[i]);
        }
        if (*s.failure) break;
    }
    fprintf(answers, "values %zu\n", done * width * sizeof *values);
    fwrite(values, sizeof *values, done * width, answers);
    if (*s.failure) fprintf(answers, "fail %" PRIu64 " 0 %s\n", s.index, s.failure);
}

int mm_serve(const char *outputs, const char *defaults, void (*sample)(mm_sample *, double *)) {
    if (!getenv("MONTEMESH_WORKER") || !(answers = fdopen(ANSWERS, "w"))) {
        fputs("This program is a worker: start it with montemesh run --worker PROGRAM\n", stderr);
        return 1;
    }
    size_t width, expected = 0, size;
    char **names = split(outputs, &width);
    int agreed = 1;
    prepare_cipher();
    declare_params(defaults);
    for (fputs("montemesh 1 ziggurats\n", answers); !fflush(answers);) {
        char *line = read_line(), *text;
        uint64_t first;
        if (sscanf(line, "run %" SCNu64 " %zu", &first, &size) == 2) {
            if (!agreed || expected != width) decline("the program's outputs are %s: say so with --outputs", outputs);
            run(first, size, names, width, sample);
        } else if (sscanf(line, "series %*s %*s %" SCNx64 " %" SCNx64, &key[0].low, &key[0].high) == 2) {
            for (int i = 1; i < 8; i++) key[i] = (block){key[i - 1].low + 0x9E3779B97F4A7C15, key[i - 1].high + 0xBB67AE8584CAA73B};
            for (int i = 0; i < param_count; i++) params[i].value = params[i].usual;
            expected = 0, agreed = 1;
        } else if (!strncmp(line, "param ", 6) && (text = strchr(line + 6, ' '))) {
            *text++ = 0;
            params[find_param(line + 6)].value = number_of(line + 6, text);
        } else if (!strncmp(line, "output ", 7)) {
            agreed = agreed && expected < width && !strcmp(line + 7, names[expected++]);
        } else if (sscanf(line, "ziggurats %zu", &size) == 1 && size == sizeof edges) {
            memcpy(&edges, read_bytes(size), size);
        } else if (sscanf(line, "unpack %zu", &parked_size) == 1) {
            parked = resize(parked, parked_size);
            memcpy(parked, read_bytes(parked_size), parked_size);
        } else if (!strcmp(line, "describe")) {
            for (size_t i = 0; i < width; i++) fprintf(answers, "output %s\n", names[i]);
            for (int i = 0; i < param_count; i++) fprintf(answers, "param %s %.17g\n", params[i].name, params[i].usual);
            fputs("done\n", answers);
        }
    }
    return 1;
}
