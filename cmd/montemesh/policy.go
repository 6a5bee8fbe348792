package main

import (
	"encoding"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/policy"
)

// policyFlags override the settings of the same names.
func policyFlags() []cli.Flag {
	return []cli.Flag{
		threadsFlag("compute on at most `N` threads"),
		&cli.StringFlag{Name: "memory", Usage: "hold at most `SIZE` of memory, such as 2GB", DefaultText: "half of the machine's"},
		&cli.StringFlag{Name: "hours", Usage: "compute only in these `HOURS`, such as 'mon-fri 18:00-08:00; sat,sun'"},
		&cli.BoolFlag{Name: "pause-on-battery", Usage: "pause on battery power; on unless given as =false"},
		&cli.BoolFlag{Name: "pause-when-busy", Usage: "leave other programs the cores that they use; on unless given as =false"},
		&cli.BoolFlag{Name: "pause-when-typing", Usage: "pause until a minute after the last keystroke"},
	}
}

// startGovernor puts this process under the owner's policy, from the home's settings and policyFlags.
func startGovernor(c *cli.Context, con *console, h *home.Home) (*policy.Governor, error) {
	settings := h.Settings().Volunteer
	threads := int(count(c, "threads"))
	if settings.Threads != nil && !c.IsSet("threads") {
		if threads = *settings.Threads; threads < 0 || threads > maxThreads {
			return nil, fmt.Errorf("%s: threads must be from 0 to %d", h.SettingsPath(), maxThreads)
		}
	}
	for name, setting := range map[string]encoding.TextUnmarshaler{"memory": &settings.Memory, "hours": &settings.Hours} {
		if c.IsSet(name) {
			if err := setting.UnmarshalText([]byte(c.String(name))); err != nil {
				return nil, fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	for name, setting := range map[string]*bool{
		"pause-on-battery":  &settings.PauseOnBattery,
		"pause-when-busy":   &settings.PauseWhenBusy,
		"pause-when-typing": &settings.PauseWhenTyping,
	} {
		if c.IsSet(name) {
			*setting = c.Bool(name)
		}
	}
	return policy.Start(h, settings, threads, con.logEvent)
}

func pauseCommand() *cli.Command {
	return &cli.Command{
		Name:     "pause",
		Usage:    "stop this machine's nodes from computing",
		Category: categorySwarm,
		Description: `montemesh pause            # until montemesh unpause
montemesh pause --for 2h`,
		Flags: []cli.Flag{&cli.GenericFlag{Name: "for", Usage: "go on by itself after this `TIME`", Value: new(period)}},
		Action: withMember(func(c *cli.Context, con *console, cfg mesh.Config) error {
			var paused struct {
				Until time.Time `json:"until,omitzero"`
			}
			text := "Paused until `montemesh unpause`."
			if c.IsSet("for") {
				paused.Until = time.Now().Add(duration(c, "for"))
				text = "Paused until " + paused.Until.Format("Mon 2 Jan 15:04:05") + "."
			}
			if err := policy.Pause(cfg.Home, paused.Until); err != nil {
				return err
			}
			con.print("paused", paused, text)
			return nil
		}),
	}
}

func unpauseCommand() *cli.Command {
	return &cli.Command{
		Name:        "unpause",
		Usage:       "undo pause",
		Description: "montemesh unpause",
		Category:    categorySwarm,
		Action: withMember(func(_ *cli.Context, con *console, cfg mesh.Config) error {
			if err := policy.Unpause(cfg.Home); err != nil {
				return err
			}
			con.print("unpaused", struct{}{}, "Unpaused.")
			return nil
		}),
	}
}
