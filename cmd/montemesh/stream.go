package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/montemesh/montemesh/rngstreams"
)

func streamCommand() *cli.Command {
	return &cli.Command{
		Name:     "stream",
		Usage:    "write a generator's output",
		Category: categoryTools,
		Description: "montemesh stream --seed 7 --stream 17 --count 5\n" +
			"montemesh stream --seed 7 --format raw | dieharder -g 200 -a",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "generator", Value: "ars7", Usage: "draw from generator `NAME`"},
			countFlag("seed", 0, 0, maxExact, "start from seed `S`; left out, a fresh one is drawn and printed"),
			countFlag("stream", 0, 0, math.MaxInt64, "write stream `I`, which is that of a run's sample I"),
			countFlag("interleave", 1, 1, 1<<16, "take values in turn from `N` neighbouring streams"),
			countFlag("count", 10, 0, rngstreams.StreamLength, "write `N` values; left out, raw output has no end"),
			&cli.StringFlag{Name: "format", Value: "float", Usage: "write `float` or int as lines, or raw little-endian bytes"},
			&cli.StringFlag{Name: "distribution", Value: "uniform", Usage: "draw from `uniform`, normal or exponential"},
		},
		Action: withConsole(writeStream),
	}
}

func writeStream(c *cli.Context, con *console) error {
	if name := c.String("generator"); !strings.EqualFold(name, "ars7") {
		return fmt.Errorf("there is no generator %q; the choices are ars7", name)
	}
	format := strings.ToLower(c.String("format"))
	appendValue, err := valueWriter(format, strings.ToLower(c.String("distribution")))
	if err != nil {
		return err
	}
	total := count(c, "count")
	if format == "raw" {
		if file, ok := con.stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return errors.New("raw output is binary; send it to a file or a pipe")
		}
		if !c.IsSet("count") {
			total = rngstreams.StreamLength
		}
	}
	seed := count(c, "seed")
	if !c.IsSet("seed") {
		seed = rand.Uint64N(maxExact)
		con.notef("seed %d", seed)
	}
	key := rngstreams.NewKey(seed, 0)
	streams := make([]*rngstreams.Stream, count(c, "interleave"))
	for i := range streams {
		streams[i] = key.Stream(count(c, "stream") + uint64(i))
	}

	var buffer []byte
	for i := range total {
		buffer = appendValue(buffer, streams[i%uint64(len(streams))])
		if len(buffer) >= 1<<16 || i == total-1 {
			if _, err := con.stdout.Write(buffer); err != nil {
				return err
			}
			if err := c.Context.Err(); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
	}
	return nil
}

// valueWriter returns a function that draws one value and appends it in the format.
func valueWriter(format, distribution string) (func([]byte, *rngstreams.Stream) []byte, error) {
	draw, ok := map[string]func(*rngstreams.Stream) float64{
		"uniform":     (*rngstreams.Stream).Float64,
		"normal":      (*rngstreams.Stream).Normal,
		"exponential": (*rngstreams.Stream).Exponential,
	}[distribution]
	switch {
	case !ok:
		return nil, fmt.Errorf("--distribution is uniform, normal or exponential, not %q", distribution)
	case format == "float":
		return func(b []byte, s *rngstreams.Stream) []byte {
			return append(strconv.AppendFloat(b, draw(s), 'g', -1, 64), '\n')
		}, nil
	case format == "int" && distribution == "uniform":
		return func(b []byte, s *rngstreams.Stream) []byte {
			return append(strconv.AppendUint(b, s.Uint64(), 10), '\n')
		}, nil
	case format == "int":
		return nil, fmt.Errorf("%s draws are not whole numbers; use --format float or raw", distribution)
	case format == "raw" && distribution == "uniform":
		return func(b []byte, s *rngstreams.Stream) []byte {
			return binary.LittleEndian.AppendUint64(b, s.Uint64())
		}, nil
	case format == "raw":
		return func(b []byte, s *rngstreams.Stream) []byte {
			return binary.LittleEndian.AppendUint64(b, math.Float64bits(draw(s)))
		}, nil
	}
	return nil, fmt.Errorf("--format is raw, float or int, not %q", format)
}
