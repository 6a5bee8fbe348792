package service

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var awkward = []string{"/bin/true", "node", `--pool=it's "100%" $HOME\ <&> é`}

// install stands in scripts for the service managers, and returns what they were asked.
func install(t *testing.T, goos, failing string) (s Service, calls string, warnings []string, err error) {
	t.Helper()
	dir := t.TempDir()
	for _, tool := range []string{"systemctl", "loginctl", "launchctl"} {
		script := "#!/bin/sh\necho " + tool + ` "$@" >> "$HOME/calls"` + "\n"
		if tool == failing {
			script += "echo no bus; exit 1\n"
		}
		if err := os.WriteFile(filepath.Join(dir, tool), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	if s, err = For(goos, "/my home/50%", awkward); err != nil {
		t.Fatal(err)
	}
	warnings, err = s.Install(t.Context())
	log, _ := os.ReadFile(filepath.Join(dir, "calls"))
	return s, string(log), warnings, err
}

func need(t *testing.T, tool string) {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip("needs " + tool)
	}
}

func TestSystemdReadsTheUnitAsMeant(t *testing.T) {
	need(t, "systemd-analyze")
	s, calls, warnings, err := install(t, "linux", "loginctl")
	if err != nil || !strings.Contains(calls, "systemctl --user restart montemesh.service") || len(warnings) != 1 {
		t.Fatalf("Install = %q, %v after %q", warnings, err, calls)
	}
	verify := exec.Command("systemd-analyze", "verify", s.Path)
	verify.Env = append(os.Environ(), "SYSTEMD_LOG_LEVEL=debug") // which dumps the unit as parsed
	dump, err := verify.CombinedOutput()
	for _, want := range []string{`Environment: MONTEMESH_HOME=/my home/50%`, `/bin/true node "--pool=it's \"100%\" \$\$HOME\\ <&> é"`} {
		if err != nil || !strings.Contains(string(dump), want) {
			t.Errorf("%v: systemd did not read %s from\n%s", err, want, s.Text)
		}
	}
}

func TestPythonReadsThePropertyListAsMeant(t *testing.T) {
	need(t, "python3")
	s, calls, _, err := install(t, "darwin", "")
	if err != nil || !strings.Contains(calls, "launchctl bootstrap gui/") {
		t.Fatalf("Install = %v after %q", err, calls)
	}
	out, err := exec.Command("python3", "-c", "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))", s.Path).Output()
	var got struct {
		ProgramArguments     []string
		EnvironmentVariables map[string]string
	}
	if err != nil || json.Unmarshal(out, &got) != nil || !slices.Equal(got.ProgramArguments, awkward) || got.EnvironmentVariables["MONTEMESH_HOME"] != "/my home/50%" {
		t.Errorf("plistlib read %s, %v", out, err)
	}
}

func TestAManagerThatFailsIsQuoted(t *testing.T) {
	if _, _, _, err := install(t, "linux", "systemctl"); err == nil || !strings.Contains(err.Error(), "daemon-reload` failed: exit status 1: no bus") {
		t.Errorf("Install = %v", err)
	}
}
