"""Small models that try each layer. Each is written for Keras 2 and Keras 3 alike."""

from collections.abc import Callable, Iterator
from typing import Any

Model = tuple[str, Callable[[], Any]]
LINE, PICTURE, VOLUME = (7, 4), (6, 5, 4), (4, 3, 4, 2)
ACTIVATIONS = "relu relu6 sigmoid hard_sigmoid tanh elu selu softsign softplus softmax log_softmax swish mish gelu"


def plain_layers() -> Iterator[tuple[tuple[int, ...], str, dict[str, Any]]]:
    first = {"data_format": "channels_first"}
    yield from (
        (LINE, "Activation", {"activation": name}) for name in [*ACTIVATIONS.split(), "hard_swish", "leaky_relu"]
    )
    yield from (
        (LINE, name, {}) for name in ("LeakyReLU", "ELU", "ThresholdedReLU", "Identity", "ActivityRegularization")
    )
    yield LINE, "ReLU", {"max_value": 0.5}
    yield LINE, "ReLU", {"max_value": 0.7, "negative_slope": 0.1, "threshold": 0.2}
    yield PICTURE, "PReLU", {"shared_axes": [1, 2]}
    yield LINE, "Softmax", {"axis": 1}
    yield LINE, "Dense", {"units": 3, "use_bias": False}
    yield LINE, "EinsumDense", {"equation": "abc,cde->abde", "output_shape": (7, 2, 3), "bias_axes": "de"}
    yield from ((LINE, name, {"rate": 0.5}) for name in ("Dropout", "GaussianDropout", "AlphaDropout"))
    yield LINE, "GaussianNoise", {"stddev": 1.0}
    yield PICTURE, "RandomFlip", {}
    yield from ((PICTURE, f"Random{kind}", {"factor": 0.2}) for kind in ("Rotation", "Contrast", "Brightness"))
    yield PICTURE, "RandomZoom", {"height_factor": 0.2}
    yield PICTURE, "RandomTranslation", {"height_factor": 0.2, "width_factor": 0.2}
    for axes, shape in enumerate((LINE, PICTURE, VOLUME), 1):
        window = {"filters": 2, "kernel_size": 3, "strides": 2, "padding": "same"}
        yield shape, f"Conv{axes}D", window | {"activation": "tanh"}
        yield shape, f"Conv{axes}DTranspose", window
        yield shape, f"MaxPooling{axes}D", {"pool_size": 2}
        yield shape, f"AveragePooling{axes}D", {"pool_size": 3, "strides": 2, "padding": "same"}
        yield from ((shape, f"Global{kind}Pooling{axes}D", {}) for kind in ("Max", "Average"))
        yield shape, f"ZeroPadding{axes}D", {"padding": ((1, 0), (0, 2), (1, 1))[:axes] if axes > 1 else (1, 2)}
        yield shape, f"Cropping{axes}D", {"cropping": 1}
        yield shape, f"UpSampling{axes}D", {"size": (2, 3, 2)[:axes] if axes > 1 else 3}
        yield shape, f"SpatialDropout{axes}D", {"rate": 0.5}
        if axes < 3:
            yield shape, f"DepthwiseConv{axes}D", {"kernel_size": 2, "depth_multiplier": 2, "dilation_rate": 2}
            yield shape, f"SeparableConv{axes}D", window | {"depth_multiplier": 2}
    yield LINE, "Conv1D", {"filters": 2, "kernel_size": 3, "dilation_rate": 2, "padding": "causal"}
    yield PICTURE, "Conv2D", {"filters": 4, "kernel_size": (2, 3), "groups": 2}
    yield PICTURE, "Conv2DTranspose", {"filters": 2, "kernel_size": 2, "strides": 3}
    yield PICTURE, "Conv2DTranspose", {"filters": 2, "kernel_size": 3, "strides": 2, "output_padding": 1}
    yield PICTURE, "GlobalAveragePooling2D", {"keepdims": True} | first
    yield PICTURE, "ZeroPadding2D", {"padding": (1, 2)} | first
    yield PICTURE, "UpSampling2D", {"interpolation": "bilinear"}
    yield from (
        (PICTURE, "Resizing", {"height": 9, "width": 3, "interpolation": way}) for way in ("bilinear", "nearest")
    )
    yield PICTURE, "CenterCrop", {"height": 3, "width": 4}
    yield from ((PICTURE, "Flatten", options) for options in ({}, first))
    yield PICTURE, "Reshape", {"target_shape": (-1, 8)}
    yield PICTURE, "Permute", {"dims": (3, 1, 2)}
    yield (4,), "RepeatVector", {"n": 3}
    yield PICTURE, "BatchNormalization", {"axis": 1, "scale": False}
    yield PICTURE, "LayerNormalization", {"axis": [1, 3], "center": False}
    yield PICTURE, "GroupNormalization", {"groups": 2}
    yield from ((LINE, name, {}) for name in ("RMSNormalization", "UnitNormalization", "Normalization"))
    yield LINE, "Normalization", {"mean": [0.1, 0.2, 0.3, 0.4], "variance": [1.0, 2.0, 3.0, 4.0]}
    yield LINE, "Rescaling", {"scale": 0.5, "offset": -1}
    yield LINE, "SimpleRNN", {"units": 3, "return_sequences": True, "go_backwards": True, "activation": "relu"}
    yield from ((LINE, "GRU", {"units": 3, "reset_after": after, "return_state": True}) for after in (False, True))
    yield LINE, "LSTM", {"units": 3, "return_state": True, "recurrent_activation": "hard_sigmoid", "use_bias": False}


class Models:
    """Each public method builds one model."""

    def __init__(self, keras: Any) -> None:
        self.keras, self.layers = keras, keras.layers

    def _of(self, work: Callable[..., Any], *shapes: tuple[int | None, ...]) -> Any:
        """An input of the shape (None,) takes tokens."""
        inputs = [self.keras.Input(shape, dtype="int32" if shape == (None,) else "float32") for shape in shapes]
        return self.keras.Model(inputs, work(*inputs))

    def _embedded(self, tokens: Any) -> Any:
        return self.layers.Embedding(4, 4, mask_zero=True)(tokens)

    def merges(self) -> Any:
        kinds = ("Add", "Multiply", "Average", "Maximum", "Minimum", "Concatenate")
        return self._of(lambda a, b: [getattr(self.layers, kind)()([a, b, a]) for kind in kinds], LINE, LINE)

    def merges_of_two_ranks(self) -> Any:
        return self._of(lambda a, b: self.layers.Subtract()([a, b]), PICTURE, (4,))

    def dots(self) -> Any:
        dot = self.layers.Dot
        return self._of(lambda a, b: [dot(1)([a, a]), dot(-1, normalize=True)([b, b]), dot((2, 1))([a, b])], LINE, (4,))

    def arithmetic(self) -> Any:
        return self._of(lambda a, b: (a * 0.5 + b) / 3.0 - a, LINE, LINE)

    def layer_as_activation(self) -> Any:
        return self._of(self.layers.Dense(3, activation=self.layers.LeakyReLU(0.1)), LINE)

    def masked_sequence(self) -> Any:
        layers = self.layers
        stack = [layers.Embedding(4, 3, mask_zero=True), layers.Dropout(0.1), layers.LSTM(3, return_sequences=True)]
        return self.keras.Sequential(
            [self.keras.Input((None,), dtype="int32"), *stack, layers.GRU(2, reset_after=False)]
        )

    def masked_steps(self) -> Any:
        return self._of(lambda tokens: self.layers.LSTM(2, return_sequences=True)(self._embedded(tokens)), (None,))

    def masked_average(self) -> Any:
        return self._of(lambda tokens: self.layers.GlobalAveragePooling1D()(self._embedded(tokens)), (None,))

    def masked_sum(self) -> Any:
        layers = self.layers
        return self._of(
            lambda a, b: layers.SimpleRNN(2)(layers.Add()([self._embedded(a), self._embedded(b)])), (None,), (None,)
        )

    def masked_by_value(self) -> Any:
        return self._of(lambda x: self.layers.SimpleRNN(2)(self.layers.Masking()(self.layers.ReLU()(x))), (7, 1))

    def masked_both_ways(self) -> Any:
        layer = self.layers.Bidirectional(self.layers.LSTM(2, return_sequences=True))
        return self._of(lambda tokens: layer(self._embedded(tokens)), (None,))

    def both_ways(self) -> Any:
        def layer(mode: str | None) -> Any:
            return self.layers.Bidirectional(self.layers.SimpleRNN(2, return_state=mode == "sum"), merge_mode=mode)

        return self._of(lambda x: [*layer("sum")(x), layer("mul")(x), layer("ave")(x), *layer(None)(x)], LINE)

    def encoder_and_decoder(self) -> Any:
        def work(source: Any, target: Any) -> Any:
            _, *states = self.layers.LSTM(3, return_state=True)(source)
            return self.layers.LSTM(3, return_sequences=True)(target, initial_state=states)

        return self._of(work, LINE, (3, 2))

    def at_each_time(self) -> Any:
        return self._of(self.layers.TimeDistributed(self.layers.Conv1D(2, 2)), PICTURE)

    def model_at_each_time(self) -> Any:
        inner = self.keras.Sequential([self.keras.Input((5, 4)), self.layers.Flatten(), self.layers.Dense(2)])
        return self._of(self.layers.TimeDistributed(inner), PICTURE)

    def nested_and_shared(self) -> Any:
        layers = self.layers
        base = self._of(lambda x: layers.BatchNormalization()(layers.Dense(4)(x)), (4,))
        base.trainable = False
        head = self.keras.Sequential([layers.Dense(4, activation="relu"), layers.Dense(4)])
        return self._of(lambda a, b: [head(base(base(a))), layers.Dense(2)(head(b))], (4,), (4,))

    def many_of_a_kind(self) -> Any:
        return self.keras.Sequential([self.keras.Input((2,)), *(self.layers.Dense(2) for _ in range(12))])

    def heads(self) -> Any:
        layer = self.layers.MultiHeadAttention(2, 3, value_dim=2)
        return self._of(lambda a, b: list(layer(a, b, return_attention_scores=True)), LINE, (3, 5))

    def masked_heads(self) -> Any:
        def work(tokens: Any) -> Any:
            x = self._embedded(tokens)
            return self.layers.MultiHeadAttention(2, 2)(query=x, value=x, key=x, use_causal_mask=True)

        return self._of(work, (None,))

    def attention(self) -> Any:
        layers = self.layers
        kinds = layers.Attention(use_scale=True), layers.Attention(score_mode="concat"), layers.AdditiveAttention()
        return self._of(lambda a, b: [layer([a, b]) for layer in kinds], LINE, (3, 4))

    def masked_attention(self) -> Any:
        return self._of(lambda a, b: self.layers.Attention()([self._embedded(a), self._embedded(b)]), (None,), (None,))

    def __iter__(self) -> Iterator[Model]:
        for number, (shape, kind, options) in enumerate(plain_layers()):

            def build(shape: Any = shape, kind: str = kind, options: Any = options) -> Any:
                return self._of(getattr(self.layers, kind)(**options), shape)

            yield f"{kind}-{number}", build
        yield from ((name, getattr(self, name)) for name in vars(Models) if not name.startswith("_"))
