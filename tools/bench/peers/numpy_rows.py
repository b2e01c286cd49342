"""The benchmark's rows in NumPy, driven by src/peers/numpy.ts.

Each function sets a row up and returns one run of it. A run allocates as little as NumPy allows.
"""

import json
import os
import sys
import time

import numpy as np


def preprocess(pixels, width, height, size, mean, deviation):
    rows = pixels.reshape(height, width * 3)
    mean = np.float32(mean)[:, None, None]
    gain = 1 / np.float32(deviation)[:, None, None]
    planes = np.empty((3, size, size), np.float32)

    def neighbours(input_size):
        centre = np.maximum((np.arange(size) + 0.5) * input_size / size - 0.5, 0)
        first = centre.astype(np.intp)
        return first, np.minimum(first + 1, input_size - 1), np.float32(centre - first)

    def mix(start, end, weight):
        mixed = np.subtract(end, start, dtype=np.float32)
        mixed *= weight
        mixed += start
        return mixed

    top, bottom, down = neighbours(height)
    left, right, across = neighbours(width)

    def run():
        pair = rows[top], rows[bottom]
        for channel in range(3):
            upper, lower = (mix(row.take(3 * left + channel, 1), row.take(3 * right + channel, 1), across) for row in pair)
            np.subtract(mix(upper, lower, down[:, None]), mean[channel], out=planes[channel])
        return np.multiply(planes, gain, out=planes)

    return run


def tanh(a, b, c):
    result, product = np.empty_like(a), np.empty_like(a)
    return lambda: np.add(np.multiply(a, b, out=product), np.tanh(c, out=result), out=result)


def saxpy(a, x, y):
    block = 1 << 16  # The product stays in cache, so memory is crossed once.
    product = np.empty(block, np.float32)

    def run():
        for start in range(0, x.size, block):
            y[start : start + block] += np.multiply(x[start : start + block], np.float32(a), out=product)
        return y

    return run


def transpose(values, side):
    source, result, tile = values.reshape(side, side), np.empty((side, side), np.float32), 64

    def run():
        for row in range(0, side, tile):
            result[:, row : row + tile] = source[row : row + tile].T
        return result

    return run


def float16(values):
    result = np.empty(values.size, np.float16)

    def run():
        result[:] = values
        return result.view(np.uint16)

    return run


def mandelbrot(side, steps):
    axis = np.arange(side, dtype=np.float32) * np.float32(3 / side)
    real, band = axis - 2, 32  # A band of rows stays in cache for all its steps.
    counts = np.empty((side, side), np.uint8)

    @np.errstate(over="ignore", invalid="ignore")
    def run():
        for row in range(0, side, band):
            imaginary, count = axis[row : row + band, None] - 1.5, counts[row : row + band]
            x, y, xx, yy = np.zeros((4, *count.shape), np.float32)
            count[:] = 0
            for _ in range(steps):
                np.square(x, out=xx)
                np.square(y, out=yy)
                count += xx + yy <= 4
                y *= x
                y += y
                y += imaginary
                np.subtract(xx, yy, out=x)
                x += real
        return counts

    return run


def chain(first, launches):
    one = np.ones((), np.float32)

    def run():
        values = first.copy()
        for _ in range(launches):
            np.add(values, one, values)
        return values

    return run


def blur(pixels, side):
    padded, band = np.pad(pixels.reshape(side, side), 1), 64
    result = np.empty((side, side), np.uint8)

    def run():
        for row in range(0, side, band):
            rows = padded[row : row + band + 2].astype(np.uint16)
            pairs = rows[:-1] + rows[1:]
            columns = pairs[:-1] + pairs[1:]
            pairs = columns[:, :-1] + columns[:, 1:]
            result[row : row + band] = (pairs[:, :-1] + pairs[:, 1:] + 8) >> 4
        return result

    return run


def softmax(logits, columns):
    x, band = logits.reshape(-1, columns), 64
    result = np.empty_like(x)

    def run():
        for row in range(0, len(x), band):
            rows, y = x[row : row + band], result[row : row + band]
            np.exp(np.subtract(rows, rows.max(1, keepdims=True), out=y), out=y)
            y *= 1 / y.sum(1, keepdims=True)
        return result

    return run


def matrix_product(a, b, sizes, transposed):
    m, k, n = sizes
    a, b, product = a.reshape(m, k), b.reshape(n, k).T if transposed else b.reshape(k, n), np.empty((m, n), np.float32)
    return lambda: np.matmul(a, b, out=product)


def layer_norm(x, gain, bias, epsilon):
    x, band = x.reshape(-1, gain.size), 64
    result = np.empty_like(x)

    def run():
        for row in range(0, len(x), band):
            rows, y = x[row : row + band], result[row : row + band]
            np.subtract(rows, rows.mean(1, keepdims=True), out=y)
            y *= 1 / np.sqrt(np.einsum("ij,ij->i", y, y) / gain.size + epsilon)[:, None]
            y *= gain
            y += bias
        return result

    return run


def attention(q, k, shape):
    q, k = q.reshape(shape), k.reshape(shape)
    scores = np.empty((*shape[:2], shape[1]), np.float32)
    return lambda: np.matmul(q * np.float32(shape[2] ** -0.5), k.transpose(0, 2, 1), out=scores)


def nearest_centroid(points, centroids, depth):
    points, centroids = points.reshape(-1, depth), centroids.reshape(-1, depth)
    scores = np.empty((len(points), len(centroids)), np.float32)

    def run():
        np.matmul(points, centroids.T, out=scores)
        return np.subtract(scores, (centroids * centroids).sum(1) / 2, out=scores).argmax(1)

    return run


def serve(work, folder, described):
    arguments = {
        name: np.fromfile(os.path.join(folder, name), value["dtype"]) if isinstance(value, dict) else value
        for name, value in json.loads(described).items()
    }
    run = globals()[work](**arguments)
    for command in sys.stdin:
        if command.strip() == "run":
            start = time.perf_counter()
            result = run()
            print((time.perf_counter() - start) * 1000, flush=True)
        else:
            path = os.path.join(folder, "result")
            result.astype(np.float32).tofile(path)
            print(path, flush=True)


serve(*sys.argv[1:])
