package home

import (
	"strings"
	"testing"
	"time"
)

func TestHours(t *testing.T) {
	for _, c := range []struct{ hours, inside, outside string }{
		{"", "Mon 00:00, Sun 23:59", ""},
		{"9-17", "Mon 09:00, Sun 16:59", "Mon 08:59, Mon 17:00"},
		{"22:30-00:00", "Tue 23:59", "Tue 22:29, Wed 00:00"},
		{"mon-fri 18:00-08:00; sat,sun", "Mon 18:00, Tue 07:59, Sat 12:00, Sun 23:59", "Mon 07:00, Tue 08:00, Fri 17:59"},
		{" Friday – MONDAY  6.15 – 24:00 ;", "Fri 06:15, Sun 23:59, Mon 12:00", "Fri 06:14, Tue 12:00, Thu 12:00"},
		{"sat 8-8", "Sat 08:00, Sun 07:59", "Sat 07:59, Sun 08:00"},
	} {
		var hours Hours
		if err := hours.UnmarshalText([]byte(c.hours)); err != nil {
			t.Fatal(err)
		}
		for at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); at.Day() <= 7; at = at.Add(time.Minute) {
			name := at.Format("Mon 15:04")
			if got := hours.Include(at); got && strings.Contains(c.outside, name) || !got && strings.Contains(c.inside, name) {
				t.Errorf("%q includes %s: %v", c.hours, name, got)
			}
		}
	}
}

func TestBadHoursAreRefused(t *testing.T) {
	for _, text := range []string{"9", "9-25", "24-3", "9:60-10", "6pm-8am", "weekdays", "t", "mon-", "mon 9-17, sat", "mon tue"} {
		if err := new(Hours).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: got %v, want an error that quotes it", text, err)
		}
	}
}
