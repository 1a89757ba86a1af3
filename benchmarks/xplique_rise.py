"""Xplique's RISE on a Keras copy of an agent's network. benchmarks/saliency.py runs this, with the
Python of an environment that has `xplique` and `tensorflow`.

    python xplique_rise.py INPUT.npz OUTPUT.npz
"""

import sys
import time

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops
from xplique.attributions import Rise

given = np.load(sys.argv[1])


def with_weights(layer, inputs, name):
    outputs, weight = layer(inputs), given[f"{name}.weight"]
    order = {1: (0,), 2: (1, 0), 4: (2, 3, 1, 0)}[weight.ndim]
    layer.set_weights([weight.transpose(order), given[f"{name}.bias"]])
    return outputs


def convolution(inputs, name, stride=1, activation="relu"):
    filters, _, *kernel = given[f"{name}.weight"].shape
    layer = layers.Conv2D(
        filters, kernel, stride, "same" if kernel[0] % 2 else "valid", activation=activation
    )
    return with_weights(layer, inputs, name)


def dense(inputs, name, activation=None):
    return with_weights(layers.Dense(len(given[f"{name}.bias"]), activation), inputs, name)


def lanes(maps, name):
    line = dense(layers.Reshape((1, maps.shape[1], -1))(maps), f"{name}.read", "relu")
    line = convolution(convolution(line, f"{name}.near"), f"{name}.far", activation=None)
    return layers.GlobalMaxPooling2D()(line)


def keras_copy():
    screens = keras.Input(given["screens"].shape[1:])
    first = convolution(screens, "0.convolutions.0", 4)
    maps = convolution(first, "0.convolutions.1", 2)
    columns = lanes(layers.Permute((2, 1, 3))(first), "0.lanes.0")
    features = layers.Concatenate()([layers.Flatten()(maps), columns, lanes(first, "0.lanes.1")])
    hidden = with_weights(layers.LayerNormalization(epsilon=1e-5), dense(features, "1"), "2")
    return keras.Model(screens, ops.softmax(dense(ops.relu(hidden), "4.linear")[:, 1:]))


model, screens = keras_copy(), given["screens"]
np.testing.assert_allclose(model(screens), given["softmax"], atol=1e-4)
chosen = tf.one_hot(given["softmax"].argmax(1), given["softmax"].shape[1])


def explainer(batch_size):
    return Rise(model, batch_size, nb_samples=int(given["masks"]), grid_size=int(given["grid"]))


def median_seconds(rise):
    seconds = []
    for _ in range(12):
        began = time.perf_counter()
        rise.explain(screens[:1], chosen[:1]).numpy()
        seconds.append(time.perf_counter() - began)
    return np.median(seconds[3:])


best = min(median_seconds(explainer(batch_size)) for batch_size in (32, 64, 128, 256))
maps = [explainer(64).explain(screens, chosen).numpy()[..., 0] for _ in range(2)]
np.savez(sys.argv[2], seconds=best, maps=maps)
