"""onnx's own node tests, for every operator that is read by structure.

A test's data becomes a function of one input bit: itself where the bit is 1. The reader may refuse
a use of an operator, but what it accepts must give the test's result, with no runtime to help.
"""

import warnings

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from nandnet.frontend.models.coding import InputCoding, ModelOptions
from nandnet.frontend.models.onnx_graph import to_network
from nandnet.frontend.models.onnx_operators import MOVES, OPERATORS
from nandnet.frontend.models.originals import Original
from nandnet.frontend.models.tracer import Unreadable
from nandnet.ir import forward

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")]


@pytest.fixture(scope="module")
def cases():
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        return [each for each in collect_testcases(None) if len(each.model.graph.node) == 1]


def array(values):
    return np.asarray(numpy_helper.to_array(values) if isinstance(values, TensorProto) else values)


def finite(values):
    """A model with NaN or an infinity is refused, and nearly every test of Cast has them."""
    return np.nan_to_num(array(values).astype(np.float64), posinf=0, neginf=0)


def of_one_bit(case, data):
    """The case's model, with the inputs whose numbers are in `data` made from the bit."""
    (node,), nodes, constants = case.model.graph.node, [], []
    for k, (given, values) in enumerate(
        zip(case.model.graph.input, case.data_sets[0][0], strict=True)
    ):
        if k not in data:
            constants.append(numpy_helper.from_array(array(values), given.name))
            continue
        constants.append(numpy_helper.from_array(finite(values), f"data{k}"))
        nodes.append(helper.make_node("Mul", ["bit", f"data{k}"], [f"real{k}"]))
        to = given.type.tensor_type.elem_type
        nodes.append(helper.make_node("Cast", [f"real{k}"], [given.name], to=to))
    bit = helper.make_tensor_value_info("bit", TensorProto.DOUBLE, [1])
    graph = helper.make_graph([*nodes, node], "g", [bit], case.model.graph.output, constants)
    return helper.make_model(graph, opset_imports=case.model.opset_import)


def at_one(model):
    original = Original(runtime="", call=None, inputs=InputCoding({"bit": 1}))
    network, original = to_network(model, original, ModelOptions(levels=(0, 1)), name="g")
    return forward.outputs(network, np.ones((1, 1)))[0], original


@pytest.mark.parametrize("operator", sorted({*MOVES, *OPERATORS}))
def test_an_operator_passes_its_node_tests(operator, cases):
    passed = 0
    for case in (each for each in cases if each.model.graph.node[0].op_type == operator):
        inputs, outputs = case.data_sets[0]
        is_dense = all(isinstance(x, np.ndarray | np.generic | TensorProto) for x in inputs)
        if not is_dense or "training" in case.name or not array(outputs[0]).size:
            continue
        choices = [{0}, {1}, {0, 1}, {2}] if len(inputs) > 1 else [{0}]
        for data in (each for each in choices if max(each) < len(inputs)):
            try:
                found, original = at_one(of_one_bit(case, data))
            except Unreadable:
                continue
            expected = original.encoded(np.concatenate([*map(finite, outputs)], axis=None))
            assert found == pytest.approx(expected, rel=1e-3, abs=1e-5), (case.name, data)
            passed += 1
    assert passed
