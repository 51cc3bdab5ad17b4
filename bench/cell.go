package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
)

// timeCell times a notebook's cell that explains every node, from the end of the
// cell before it, so that building its program counts. The note is for the same
// cell again, which finds its masks in the store.
func (b *bench) timeCell(r request) (cost, error) {
	const stamp = "\nfmt.Println(\"ended\", time.Now().UnixMicro())"
	explanation := "%%\nlab.Explain(model, explain.GNNExplainer{TopK: 2}).Get()" + stamp
	var cells []any
	for i, source := range []string{
		fmt.Sprintf("var model = lab.Train(lab.Dataset(%q), gnn.GCN{})\n%%%%\nmodel.Get()", r.Data) + stamp, explanation, explanation,
	} {
		cells = append(cells, map[string]any{
			"cell_type": "code", "id": strconv.Itoa(i), "source": []string{source}, "metadata": struct{}{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	notebook := b.file(r.Data+".ipynb", func(w io.Writer) error {
		return json.NewEncoder(w).Encode(map[string]any{"nbformat": 4, "nbformat_minor": 5, "metadata": struct{}{}, "cells": cells})
	})

	lab.Must(0, os.Setenv("JUPYTER_DATA_DIR", filepath.Join(b.dir, "jupyter"))) // the user's own kernel is left alone
	for _, args := range [][]string{{"kernel", "install"}, {"report", notebook, "--no-cache", "--out", r.Output}} {
		if _, _, err := process(command, append(args, "--backend", r.Backend)...); err != nil {
			return cost{}, err
		}
	}
	var ends []float64
	for _, match := range regexp.MustCompile(`ended (\d+)`).FindAllSubmatch(lab.Must(os.ReadFile(r.Output)), -1) {
		ends = append(ends, lab.Must(strconv.ParseFloat(string(match[1]), 64))/1e6)
	}
	return cost{Cold: ends[1] - ends[0], Note: "stored: " + digits(ends[2]-ends[1])}, nil
}
