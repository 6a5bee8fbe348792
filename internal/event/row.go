package event

// A Row is the estimate of one output at one parameter point. A figure that too few samples leave
// undefined is nil.
type Row struct {
	Params  map[string]any `json:"params"`
	Output  string         `json:"output"`
	N       uint64         `json:"n"`
	Skipped uint64         `json:"skipped"`
	Mean    *float64       `json:"mean"`
	Stderr  *float64       `json:"stderr"`
	SD      *float64       `json:"sd"`
	Min     *float64       `json:"min"`
	Max     *float64       `json:"max"`
	CI95    *[2]float64    `json:"ci95"`
}
