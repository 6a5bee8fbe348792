// Package service has systemd or launchd keep a program running for this user.
package service

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	unitName     = "montemesh.service"
	launchdLabel = "org.montemesh.node"
)

// Service is a file for the system's service manager, and the commands that go with it.
type Service struct {
	Path string
	Text string
	// Logs and Remove are for the user to type.
	Logs, Remove string

	steps []step
}

type step struct {
	command  []string
	optional bool
	warning  string // for when an optional step fails
}

// For describes the service that runs command with MONTEMESH_HOME set to home.
func For(goos, home string, command []string) (Service, error) {
	switch goos {
	case "linux":
		return systemd(home, command)
	case "darwin":
		return launchd(home, command)
	}
	return Service{}, fmt.Errorf("--install-service knows systemd and launchd: on %s, have the system's scheduler run `montemesh node` at start-up", goos)
}

func systemd(home string, command []string) (Service, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return Service{}, err
	}
	// systemd reads C escapes, and expands % everywhere and $ in arguments.
	quote := func(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }
	line := quote(command[0])
	for _, arg := range command[1:] {
		line += " " + strings.ReplaceAll(quote(arg), "$", "$$")
	}
	systemctl := func(args ...string) step { return step{command: append([]string{"systemctl", "--user"}, args...)} }
	path := filepath.Join(config, "systemd", "user", unitName)
	return Service{
		Path: path,
		Text: `[Unit]
Description=montemesh volunteer node

[Service]
ExecStart=` + line + `
Environment=` + quote("MONTEMESH_HOME="+home) + `
Restart=on-failure
RestartSec=30

[Install]
WantedBy=default.target
`,
		Logs:   "journalctl --user -u " + unitName,
		Remove: "systemctl --user disable --now " + unitName,
		steps: []step{
			systemctl("daemon-reload"), systemctl("enable", unitName), systemctl("restart", unitName),
			{command: []string{"loginctl", "enable-linger"}, optional: true, warning: "the node will run only while you are logged in"},
		},
	}, nil
}

func launchd(home string, command []string) (Service, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return Service{}, err
	}
	var arguments string
	for _, arg := range command {
		arguments += plistString(arg)
	}
	path, log := filepath.Join(user, "Library", "LaunchAgents", launchdLabel+".plist"), filepath.Join(home, "node.log")
	domain := "gui/" + strconv.Itoa(os.Getuid())
	return Service{
		Path: path,
		Text: xml.Header + `<plist version="1.0">
<dict>
  <key>Label</key>` + plistString(launchdLabel) + `
  <key>ProgramArguments</key><array>` + arguments + `</array>
  <key>EnvironmentVariables</key><dict><key>MONTEMESH_HOME</key>` + plistString(home) + `</dict>
  <key>StandardErrorPath</key>` + plistString(log) + `
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>30</integer>
</dict>
</plist>
`,
		Logs:   "tail " + log,
		Remove: "launchctl bootout " + domain + "/" + launchdLabel + " && rm ~/Library/LaunchAgents/" + launchdLabel + ".plist",
		steps: []step{
			{command: []string{"launchctl", "bootout", domain + "/" + launchdLabel}, optional: true},
			{command: []string{"launchctl", "bootstrap", domain, path}},
		},
	}, nil
}

func plistString(text string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // a Buffer never fails
	return "<string>" + escaped.String() + "</string>"
}

// Install writes the file and starts the service, replacing any earlier one.
func (s Service) Install(ctx context.Context) (warnings []string, err error) {
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(s.Path, []byte(s.Text), 0o600); err != nil {
		return nil, err
	}
	for _, step := range s.steps {
		output, err := exec.CommandContext(ctx, step.command[0], step.command[1:]...).CombinedOutput()
		if err == nil {
			continue
		}
		failure := strings.TrimSuffix(fmt.Sprintf("`%s` failed: %v: %s", strings.Join(step.command, " "), err, bytes.TrimSpace(output)), ": ")
		if !step.optional {
			return nil, fmt.Errorf("wrote %s, but %s", s.Path, failure)
		}
		if step.warning != "" {
			warnings = append(warnings, step.warning+", since "+failure)
		}
	}
	return warnings, nil
}
