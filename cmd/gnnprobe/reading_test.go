package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

const onPayments = " --data payments.csv --node-table accounts.csv "

// writePayments writes a directed graph with repeats, self-loops and one node apart.
// The same payments are in shuffled.csv, with the columns in another order.
func writePayments() {
	random := rand.New(rand.NewPCG(1, 2))
	accounts, payments, shuffled := "id,x,label\n", "source,target,amount,kind,hour\n", "hour,kind,to,amount,from\n"
	const n = 40
	for v := range n + 1 {
		accounts += fmt.Sprintf("a%d,%.2f,%c\n", v, float64(v%2)+random.NormFloat64(), "pq"[v%2])
	}
	for range 5 * n {
		u, v, amount := random.IntN(n), random.IntN(n), 1+random.IntN(9)
		kind, hour := []string{"gift", "loan"}[(u+v)%2], random.IntN(24)
		payments += fmt.Sprintf("a%d,a%d,%d,%s,%d\n", u, v, amount, kind, hour)
		shuffled += fmt.Sprintf("%d,%s,a%d,%d,a%d\n", hour, kind, v, amount, u)
	}
	for name, text := range map[string]string{"accounts.csv": accounts, "payments.csv": payments, "shuffled.csv": shuffled} {
		fx.Must(0, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestAWeightFileRemembersHowItsGraphWasRead(t *testing.T) {
	for _, c := range []struct{ model, flags, columns string }{
		{"gcn", "--directed --weight-column amount", ",weight"},
		{"gatv2", "--directed --edge-attributes kind,hour", ",attribute:kind=gift,attribute:kind=loan,attribute:hour"},
		{"sage", "--uncleaned", ""},
	} {
		t.Run(c.model, func(t *testing.T) {
			gnnprobe := inScratch(t)
			writePayments()
			const data, model = onPayments + "--largest-component ", onPayments + "--largest-component --weights w.safetensors "
			trained := gnnprobe("train" + data + c.flags + " --epochs 10 --out w.safetensors --model " + c.model)
			gnnprobe("predict" + model + c.flags + " --out flagged.csv")
			predicted := gnnprobe("predict" + model + "--out plain.csv")
			gnnprobe("predict" + strings.Replace(model, "payments", "shuffled", 1) + "--out other.csv")
			if want := lines("flagged.csv"); predicted["mcr"] != trained["mcr"] ||
				!slices.Equal(lines("plain.csv"), want) || !slices.Equal(lines("other.csv"), want) {
				t.Errorf("the logits depend on the flags or on the order of the columns: %v, %v", trained, predicted)
			}

			attacked := gnnprobe("attack" + model + "--method dice --budget 0.5 --out flips.csv")
			rescored := gnnprobe("predict" + model + "--flips flips.csv")
			links := gnnprobe("info" + data + c.flags)["links"].(float64)
			if attacked["flips"] != float64(int(links/2)) || rescored["mcr"] != attacked["mcr"] ||
				lines("flips.csv")[0] != "source,target,action"+c.columns {
				t.Errorf("of %v links, attacked %v and rescored %v", links, attacked, rescored)
			}
			if said := fmt.Sprint(attacked["notes"], attacked["cleaning"]); !strings.Contains(said, "with any repeats") ||
				!strings.Contains(said, "0 self-loops dropped") {
				t.Errorf("the attack says %s", said)
			}
			gnnprobe("attack" + model + "--method dice --poison model --victims 1")
		})
	}
}

func TestAFlagThatContradictsTheWeightsIsRefused(t *testing.T) {
	gnnprobe := inScratch(t)
	writePayments()
	gnnprobe("train" + onPayments + "--epochs 1 --out plain.safetensors")
	gnnprobe("train" + onPayments + "--epochs 1 --out amount.safetensors --weight-column amount")
	gnnprobe("train" + onPayments + "--epochs 1 --out kind.safetensors --edge-attributes kind --model gatv2")
	const predict = "predict" + onPayments + "--weights "
	for line, cause := range map[string]string{
		predict + "plain.safetensors --directed":                 "--directed contradicts",
		predict + "plain.safetensors --uncleaned":                "--uncleaned contradicts",
		predict + "amount.safetensors --weight-column hour":      `the weights in "amount"`,
		predict + "kind.safetensors --edge-attributes kind,hour": "--edge-attributes contradicts",
		"predict --data demo --weights amount.safetensors":       "its links have none",
		"info" + onPayments + "--weighted":                       `give --weight-column one of "amount"`,
		"info" + onPayments + "--edge-attributes day":            "give --edge-attributes some of",
		"info --data demo --weighted":                            "demo has no weights",
		"info --data demo --edge-attributes edge_attr":           "built-in data set",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(line), io.Discard, io.Discard), cause)
	}
}

func TestInfoNamesTheFlagsForWhatItLeftOut(t *testing.T) {
	gnnprobe := inScratch(t)
	fx.Must(0, os.WriteFile("links.csv", []byte("source,target,weight\na,b,2\na,b,1\nb,b,1\nb,c,1\nc,b,1\n"), 0o600))
	notes := fmt.Sprint(gnnprobe("info --data links.csv")["notes"])
	for _, flag := range []string{"--directed", "--weighted", "--uncleaned"} {
		if !strings.Contains(notes, "give "+flag) {
			t.Errorf("%s is not in %s", flag, notes)
		}
	}
	info := gnnprobe("info --data links.csv --directed --weighted")
	got := fmt.Sprint(info["edges"], info["links"], info["repeats"], info["self_loops"], info["directed"], info["weighted"])
	if got != "5 3 1 1 true true" || strings.Contains(fmt.Sprint(info["notes"]), "give") {
		t.Errorf("got %v", info)
	}
}
