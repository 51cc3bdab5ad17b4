package routenet_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

// nested wraps data in length-delimited fields, the outermost first.
func nested(data []byte, path ...protowire.Number) []byte {
	for _, number := range slices.Backward(path) {
		data = protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), data)
	}
	return data
}

// example is two nodes, whose second path goes over the given link.
func example(link byte) (features []byte) {
	add := func(name string, list protowire.Number, packed []byte) {
		features = append(features, nested(append(nested([]byte(name), 1), nested(packed, 2, list, 1)...), 1)...)
	}
	for name, values := range map[string][]float32{"traffic": {1, 2}, "delay": {0.1, 0.2}, "link_capacity": {10, 40}} {
		add(name, 2, fx.Must(binary.Append(nil, binary.LittleEndian, values)))
	}
	for name, values := range map[string][]byte{"paths": {0, 1}, "links": {0, link}, "sequences": {0, 0}} {
		add(name, 3, values)
	}
	return nested(features, 1)
}

func record(data []byte) (file []byte) {
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(data))), data} {
		crc := crc32.Checksum(part, crc32.MakeTable(crc32.Castagnoli))
		file = binary.LittleEndian.AppendUint32(append(file, part...), (crc>>15|crc<<17)+0xa282ead8)
	}
	return file
}

func TestRecordsPlainGzippedAndDamaged(t *testing.T) {
	dir, two := t.TempDir(), bytes.Repeat(record(example(1)), 2)
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	fx.Must(zip.Write(two))
	fx.Must(0, zip.Close())
	write := func(name string, data []byte) string {
		fx.Must(0, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		return filepath.Join(dir, name)
	}
	write("a.tfrecords", two)
	write("b.TFRecords.GZ", zipped.Bytes())
	write("README", nil)
	if samples := fx.Must(routenet.Load(dir, 0)); len(samples) != 4 || fmt.Sprint(samples[3].Links, samples[3].Paths) != "[{0 1 10} {1 0 40}] [{[0] 1 0.1} {[1] 2 0.2}]" {
		t.Errorf("got %d samples, the last %v", len(samples), samples[len(samples)-1])
	}
	flipped := slices.Clone(two)
	flipped[len(two)-9] ^= 1
	for cause, path := range map[string]string{
		"record 1: the file is cut": write("cut.tfrecords", two[:len(two)-3]),
		"record 1: its CRC":         write("flipped.tfrecords", flipped),
		"link 7, which is missing":  write("link.tfrecords", record(example(7))),
		"cut or damaged":            write("cut.tfrecords.gz", zipped.Bytes()[:zipped.Len()-5]),
	} {
		_, err := routenet.Load(path, 0)
		fx.Fails(t, err, path, cause)
	}
}

func TestTheFirstPublicRecord(t *testing.T) {
	s := fx.OMNeT(t, "train/results_nsfnetbw_9_Routing_SP_k_0.r000-099.tfrecords.gz", 1)[0]
	fx.Near(t, "values", []float32{s.Paths[0].Traffic, s.Paths[181].Delay, float32(s.Pairs())}, []float32{0.401414, 0.316847, 390}, 1e-6)
	if !slices.Equal(s.Links, fx.Must(routenet.Named("nsfnet")).Links) {
		t.Error("the links that the routes imply are not the built-in NSFNET's")
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(example(1))
	f.Fuzz(func(t *testing.T, data []byte) {
		if samples, err := routenet.ReadRecords(bytes.NewReader(record(data)), 0); err == nil && routenet.Check(samples) != nil {
			t.Error("a bad sample was accepted")
		}
	})
}

const (
	topologyCSV = "source,target,capacity\nNew York,b,10\nb,c,10\nNew York,c,25\nc,New York,40\nx,y,10\n"
	trafficCSV  = "Source;Target;Rate\nNew York;c;0,5\nc;c;0\nc;b;2\n"
	routingCSV  = "source,target,route\nNew York,c,New York > b > c\nc,b,c b\n"
)

func readOwn(topology, traffic, routing string) (*routenet.Sample, error) {
	t, err := routenet.ReadTopology(strings.NewReader(topology), "own")
	if err != nil {
		return nil, err
	}
	s, err := routenet.ReadTraffic(strings.NewReader(traffic), t)
	if err != nil {
		return nil, err
	}
	return routenet.ReadRouting(strings.NewReader(routing), s)
}

func TestANetworkOfOnesOwn(t *testing.T) {
	s := fx.Must(readOwn(topologyCSV, trafficCSV, routingCSV))
	fx.Near(t, "loads", s.Loads(), []float32{0.05, 0.05, 0, 0, 0, 0, 0.2, 0}, 1e-6)
	for cause, more := range map[string][3]string{
		`line 7: the link from "b" to "c"`:              {"b,c,10", "", ""},
		"line 7 has 4 fields, but the header has 3":     {"b,x,10,5", "", ""},
		`"B" looks like "b"`:                            {"B,x,10", "", ""},
		`line 7: the mark in "1.200"`:                   {"b,x,1.200\nb,y,\"0,5\"", "", ""},
		`line 7: "fast" is not`:                         {"b,x,fast", "", ""},
		"line 5: the rate from b to c is negative":      {"", "b;c;-1", ""},
		"line 5: no route leads from b to x":            {"", "b;x;1", ""},
		`line 5: the topology has no node "z"`:          {"", "b;z;1", ""},
		"thousands or decimals":                         {"", "b;c;1.500", ""},
		"line 4: the route goes from b to x, but no":    {"", "", "b,y,b x y"},
		`line 4: the route "b c" must lead from b to y`: {"", "", "b,y,b c"},
	} {
		_, err := readOwn(topologyCSV+more[0], trafficCSV+more[1], routingCSV+more[2])
		fx.Fails(t, err, cause)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(topologyCSV, trafficCSV, routingCSV)
	f.Fuzz(func(t *testing.T, topology, traffic, routing string) {
		if s, err := readOwn(topology, traffic, routing); err == nil && s.Check() != nil {
			t.Error("a bad sample was accepted")
		}
	})
}
