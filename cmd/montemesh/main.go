// Montemesh runs Monte Carlo models written in Python on this machine and across a swarm.
//
// This package turns flags into calls and results into text or JSON; it holds no logic of its own.
// A command is a function that returns a *cli.Command, listed in commands:
//
//   - Description holds its examples, which open its help.
//   - ArgsUsage names its arguments, optional ones in brackets, and their number is checked against it.
//   - Its action is wrapped in withConsole, writes through the console alone, and returns its error.
//   - Its context ends on the first Ctrl-C or SIGTERM.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/policy"
	"github.com/montemesh/montemesh/testnet"
)

func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(),
		resumeCommand(),
		replayCommand(),
		verifyCommand(),
		reportCommand(),
		logCommand(),
		exportCommand(),
		jobsCommand(),
		cancelCommand(),
		modelsCommand(),
		swarmCommand(),
		nodeCommand(),
		trustCommand(),
		pauseCommand(),
		unpauseCommand(),
		peersCommand(),
		doctorCommand(),
		testnetCommand(),
		streamCommand(),
		bindingsCommand(),
		completionCommand(),
		completeCommand(),
	}
}

func main() {
	policy.LimitMemory(home.TotalMemory())
	testnet.Main()
	os.Exit(execute(untilSignal(), os.Args[1:], newConsole(os.Stdout, os.Stderr)))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, con *console) int {
	app := newApp(con)
	line, err := readCommandLine(app, args)
	con.json = line.json
	if err == nil {
		err = app.RunContext(context.WithValue(ctx, consoleKey{}, con), line.args)
	}
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = errInterrupted
	}
	return con.exit(err)
}

// errTerminated is why the context ended when a service manager, not a person, stopped the program.
var errTerminated = errors.New("terminated")

// untilSignal returns a context that ends on the first Ctrl-C or SIGTERM. A second one ends the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		if <-signals == syscall.SIGTERM {
			cancel(errors.Join(errTerminated, context.Canceled))
		}
		cancel(nil)
		<-signals
		os.Exit(int(errInterrupted))
	}()
	return ctx
}
