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

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/rngstreams"
)

func streamCommand() *cli.Command {
	var names []string
	for _, generator := range rngstreams.Generators() {
		names = append(names, generator.Name)
	}
	return &cli.Command{
		Name:     "stream",
		Usage:    "write a generator's output",
		Category: categoryTools,
		Description: "montemesh stream --seed 7 --stream 17 --count 5\n" +
			"montemesh stream --generator mrg32k3a --seed 123\n" +
			"montemesh stream --seed 7 --format raw | dieharder -g 200 -a",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "generator", Value: names[0], Usage: "draw from `NAME`: " + strings.Join(names, ", ")},
			countFlag("seed", 0, 0, job.MaxSeed, "start from seed `S`; left out, a fresh one is drawn and printed"),
			countFlag("stream", 0, 0, math.MaxInt64, "write stream `I`; with ars7, that of a run's sample I"),
			countFlag("interleave", 1, 1, 1<<16, "take values in turn from `N` neighbouring streams"),
			countFlag("count", 10, 0, rngstreams.StreamLength, "write `N` values; left out, raw output has no end"),
			&cli.StringFlag{Name: "format", Value: "float", Usage: "write `float` or int as lines, or raw little-endian bytes"},
			&cli.StringFlag{Name: "distribution", Value: "uniform", Usage: "draw from `uniform`, normal or exponential"},
		},
		Action: withConsole(writeStream),
	}
}

func writeStream(c *cli.Context, con *console) error {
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
	streams, err := openStreams(c, con)
	if err != nil {
		return err
	}

	var buffer []byte
	for i := range total {
		buffer = appendValue(buffer, streams[i%uint64(len(streams))])
		if len(buffer) >= 1<<16 || i == total-1 {
			if _, err := con.stdout.Write(buffer); err != nil {
				return err
			}
			if err := c.Err(); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
	}
	return nil
}

func openStreams(c *cli.Context, con *console) ([]rngstreams.Source, error) {
	generator, err := rngstreams.FindGenerator(c.String("generator"))
	if err != nil {
		return nil, err
	}
	seed := count(c, "seed")
	if !c.IsSet("seed") {
		seed = rand.Uint64N(min(generator.MaxSeed, job.MaxSeed))
		con.notef("seed %d", seed)
	}
	streams := make([]rngstreams.Source, count(c, "interleave"))
	for i := range streams {
		if streams[i], err = generator.Open(seed, count(c, "stream")+uint64(i)); err != nil {
			return nil, err
		}
		if err := c.Err(); err != nil {
			return nil, err
		}
	}
	if _, ok := streams[0].(*rngstreams.Stream); !ok && !strings.EqualFold(c.String("distribution"), "uniform") {
		return nil, fmt.Errorf("%s gives only uniform draws; leave out --generator or --distribution", generator.Name)
	}
	return streams, nil
}

// valueWriter returns a function that draws one value and appends it in the format.
func valueWriter(format, distribution string) (func([]byte, rngstreams.Source) []byte, error) {
	draw, ok := map[string]func(rngstreams.Source) float64{
		"uniform":     rngstreams.Source.Float64,
		"normal":      func(s rngstreams.Source) float64 { return s.(*rngstreams.Stream).Normal() },
		"exponential": func(s rngstreams.Source) float64 { return s.(*rngstreams.Stream).Exponential() },
	}[distribution]
	switch {
	case !ok:
		return nil, fmt.Errorf("--distribution is uniform, normal or exponential, not %q", distribution)
	case format == "float":
		return func(b []byte, s rngstreams.Source) []byte {
			return append(strconv.AppendFloat(b, draw(s), 'g', -1, 64), '\n')
		}, nil
	case format == "int" && distribution == "uniform":
		return func(b []byte, s rngstreams.Source) []byte {
			return append(strconv.AppendUint(b, s.Int(), 10), '\n')
		}, nil
	case format == "int":
		return nil, fmt.Errorf("%s draws are not whole numbers; use --format float or raw", distribution)
	case format == "raw" && distribution == "uniform":
		return func(b []byte, s rngstreams.Source) []byte {
			return binary.LittleEndian.AppendUint64(b, s.Uint64())
		}, nil
	case format == "raw":
		return func(b []byte, s rngstreams.Source) []byte {
			return binary.LittleEndian.AppendUint64(b, math.Float64bits(draw(s)))
		}, nil
	}
	return nil, fmt.Errorf("--format is raw, float or int, not %q", format)
}
