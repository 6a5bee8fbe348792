package testnet

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/node"
)

// A field that gob cannot carry, anywhere in a request, would keep every order from a child.
func TestAnOrderReachesAChildWhole(t *testing.T) {
	series := node.Series{Params: map[string]any{"n": int64(1), "spot": []any{1.5, []any{true, "x"}}}, Seed: 7}
	series.Data = map[string]*node.Data{"claims": job.NewData([]byte("table"))}
	sent := order{Lead: &node.Request{Series: []node.Series{series}, Samples: 10}}
	var pipe bytes.Buffer
	newSender(&pipe).send(sent)
	var got order
	if err := gob.NewDecoder(&pipe).Decode(&got); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v, %v; want %+v", got.Lead, err, sent.Lead)
	}
}
