package home

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Hours is a weekly timetable in local time, written like "mon-fri 18:00-08:00; sat,sun".
// A window that passes midnight belongs to the day on which it opens. No windows means always.
type Hours struct {
	text    string
	windows []window
}

type window struct {
	days        [daysInWeek]bool
	open, close int // minutes from the day's start; close may lie in the next day
}

const (
	daysInWeek   = 7
	minutesInDay = 24 * 60
)

func (h Hours) String() string { return h.text }

// Include reports whether the clock time of t is in the timetable.
func (h Hours) Include(t time.Time) bool {
	today, minute := t.Weekday(), t.Hour()*60+t.Minute()
	yesterday := (today + daysInWeek - 1) % daysInWeek
	return len(h.windows) == 0 || slices.ContainsFunc(h.windows, func(w window) bool {
		return w.days[today] && w.open <= minute && minute < w.close || w.days[yesterday] && minute+minutesInDay < w.close
	})
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hours) UnmarshalText(text []byte) error {
	hours := Hours{text: strings.TrimSpace(string(text))}
	for part := range strings.SplitSeq(hours.text, ";") {
		// Word processors turn the dash of a range into an en dash.
		plain := strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(part), " ")), "–", "-")
		if plain == "" {
			continue
		}
		w, ok := parseWindow(plain)
		if !ok {
			return fmt.Errorf(`%q is not days, a span of the 24-hour clock or both; write hours like "mon-fri 18:00-08:00; sat,sun"`,
				strings.TrimSpace(part))
		}
		hours.windows = append(hours.windows, w)
	}
	*h = hours
	return nil
}

func parseWindow(text string) (w window, ok bool) {
	const clock = `(\d\d?)(?:[:.]([0-5]\d))?`
	match := regexp.MustCompile(`^([a-z ,-]*)(?:` + clock + ` ?- ?` + clock + `)?$`).FindStringSubmatch(text)
	if match == nil {
		return w, false
	}
	w.close = minutesInDay
	if match[2] != "" {
		w.open, w.close = minutes(match[2], match[3]), minutes(match[4], match[5])
	}
	if w.open >= minutesInDay || w.close > minutesInDay {
		return w, false
	}
	if w.close <= w.open {
		w.close += minutesInDay
	}

	for span := range strings.SplitSeq(cmp.Or(match[1], "sun-sat"), ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		day, last := weekday(from), weekday(to)
		if day < 0 || last < 0 {
			return w, false
		}
		for ; day != last; day = (day + 1) % daysInWeek {
			w.days[day] = true
		}
		w.days[last] = true
	}
	return w, true
}

// minutes takes strings of digits, of which the second may be empty.
func minutes(hour, minute string) int {
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute)
	return 60*h + m
}

// weekday returns the day whose English name starts with these two or more letters, or -1.
func weekday(name string) time.Weekday {
	name = strings.TrimSpace(name)
	for day := range time.Weekday(daysInWeek) {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(day.String()), name) {
			return day
		}
	}
	return -1
}
