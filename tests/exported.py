"""Runs an exported model in onnxruntime, as a service without metakin would."""

import numpy as np
import onnxruntime
import pandas as pd


def run_onnx(content, frame):
    """Each output by name. The frame has numbers, dates and levels under the inputs' names."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, feed = onnxruntime.InferenceSession(content, options), {}
    for port in session.get_inputs():
        cells = frame[port.name]
        if port.type == "tensor(string)":
            cells = np.array(["" if pd.isna(cell) else str(cell) for cell in cells], object)
        elif cells.dtype.kind == "M":
            cells = ((cells - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)
        else:
            cells = cells.to_numpy(float)
        feed[port.name] = cells[:, None]
    return dict(zip([port.name for port in session.get_outputs()], session.run(None, feed), strict=True))


def errors(model, frame):
    """For each row, how far the export is from `predict`: in probability, or in deviations of the predictions."""
    found = run_onnx(model.export().onnx, frame)
    if model.task == "classification":
        return np.abs(found["probabilities"] - model.predict_proba(frame, quiet=True)).max(axis=1)
    due = np.column_stack([model.predict(frame, quiet=True), model.predict_range(frame, quiet=True)])
    return np.abs(np.column_stack([*found.values()]) - due).max(axis=1) / max(due[:, 0].std(), 1e-9 * np.abs(due).max())
