package sched_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
)

var update = flag.Bool("update", false, "rewrite the scenarios' transcripts")

// A scenario is a file of commands, each followed by what the scheduler did, indented:
//
//	job SAMPLES [packets=N] [max=M] [factor=F] [fanin=K] [audit=PERCENT]
//	join NAME THREADS [local]    leave NAME    place
//	wait MILLISECONDS [NAME...]  the named workers stay alive meanwhile
//	report NAME PACKET END       the packet is done up to END; a sample takes 1 ms
//	close NAME PACKET END        likewise, and the worker drops the packet
//	lie NAME PACKET END          like close, with a wrong value
//	fail NAME PACKET SAMPLE
//	retract NAME FIRST END       a relay takes back what it has reported of these samples
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			p := &player{t: t, model: model{stride: 1, cost: time.Millisecond}, packets: map[uint64]*sched.Packet{}}
			for line := range strings.Lines(strings.ReplaceAll(string(want), "\r", "")) {
				if !strings.HasPrefix(line, " ") {
					p.out.WriteString(line)
					p.play(strings.Fields(line))
				}
			}
			if got := p.out.String(); *update {
				err = os.WriteFile(file, []byte(got), 0o600)
			} else if got != strings.ReplaceAll(string(want), "\r", "") {
				err = fmt.Errorf("the transcript differs; run with -update and read the diff:\n%s", got)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

type player struct {
	*sched.Scheduler
	t       *testing.T
	now     time.Duration
	model   model
	book    *ledger.Ledger
	packets map[uint64]*sched.Packet
	merged  uint64
	done    bool
	out     strings.Builder
}

func (p *player) say(format string, args ...any) { fmt.Fprintf(&p.out, "  "+format+"\n", args...) }

func (p *player) number(word string) uint64 {
	n, err := strconv.ParseUint(word, 10, 64)
	if err != nil {
		p.t.Fatal(err)
	}
	return n
}

func (p *player) play(words []string) {
	if len(words) == 0 || words[0] == "#" {
		return
	}
	switch args := words[1:]; words[0] {
	case "job":
		p.start(args)
	case "join":
		p.Join(p.now, sched.Worker{ID: args[0], Threads: int(p.number(args[1])), Local: len(args) > 2, CanRelay: true})
	case "leave":
		p.Leave(p.now, args[0])
	case "place":
		p.say("via %q", p.Place(p.now))
	case "wait":
		for range p.number(args[0]) {
			p.now += time.Millisecond
			for _, name := range args[1:] {
				p.Alive(p.now, name)
			}
			p.Tick(p.now)
			p.tell(fmt.Sprint("at ", p.now, ": "))
		}
	case "retract":
		p.Account(p.now, args[0], sched.Account{Retracted: []ledger.Range{{First: p.number(args[1]), End: p.number(args[2])}}})
	case "report", "close", "lie", "fail":
		p.report(words[0], args[0], p.packets[p.number(args[1])], p.number(args[2]))
	default:
		p.t.Fatalf("unknown command %q", words[0])
	}
	p.tell("")
}

func (p *player) start(args []string) {
	options := map[string]uint64{}
	for _, arg := range args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		options[name] = p.number(value)
	}
	config := sched.Config{
		Samples: p.number(args[0]), Packets: options["packets"], MaxPackets: options["max"],
		Factor: int(options["factor"]), FanIn: int(options["fanin"]), Audit: float64(options["audit"]) / 100,
	}
	p.book = ledger.New()
	p.Scheduler = sched.New(config, p.book, 0)
	if config.MaxPackets == 0 {
		p.Want(ledger.Range{End: config.Samples})
	}
}

func (p *player) report(kind, worker string, packet *sched.Packet, end uint64) {
	report := sched.Report{Packet: packet.ID, Last: kind != "report"}
	if kind == "fail" {
		report.Failure, end = &sched.Failure{Sample: end, Err: errSample}, 0
	}
	for packet.First < end {
		span := ledger.Range{First: packet.First, End: end}.LeadingSpan(packet.Grain)
		result, elapsed := p.model.run(span, map[string]float64{"lie": slight}[kind])
		report.Parts, report.Busy = append(report.Parts, ledger.Part{Range: span, Tally: result}), report.Busy+elapsed
		packet.First = span.End
	}
	if err := p.Report(p.now, worker, report); err != nil {
		p.say("refused: %v", err)
	}
}

func (p *player) tell(when string) {
	for _, action := range p.Actions(p.now) {
		switch a := action.(type) {
		case sched.Assign:
			p.packets[a.Packet.ID] = &a.Packet
			p.say("%s%s gets packet %d: %v", when, a.Worker, a.Packet.ID, a.Packet.Range)
		case sched.Trim:
			if a.End == 0 {
				p.say("%s%s drops packet %d", when, a.Worker, a.Packet)
			} else {
				p.say("%s%s ends packet %d at %d", when, a.Worker, a.Packet, a.End)
			}
		default:
			p.say("%s%T%+v", when, a, a)
		}
	}
	if err := p.CheckInvariants(); err != nil {
		p.t.Fatal(err)
	}
	if p.merged != p.book.Samples() {
		p.merged = p.book.Samples()
		p.say("merged %v", p.book.Ranges())
	}
	if !p.done && p.Done() {
		p.done = true
		if f := p.Failure(); f != nil {
			p.say("done: sample %d fails", f.Sample)
		} else {
			p.say("done: %v", p.book.Authors())
		}
	}
}
