import pytest
import timm
import torch

from retrorise.agents.backbone import WEIGHTS, Backbone


def frames(*shape):
    return 255 * torch.rand(shape, generator=torch.Generator().manual_seed(0))


def test_the_features_are_timms_own_map_at_stride_16():
    batch = frames(2, 3, 96, 160)
    reference = timm.create_model(WEIGHTS, pretrained=True, features_only=True).eval()
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    expected = reference((batch / 255 - mean) / std)[3].flatten(1)
    torch.testing.assert_close(Backbone((3, 96, 160))(batch), expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("shape", [(1, 84, 84), (4, 50, 37), (3, 300, 500)])
def test_any_screen_gives_the_stated_number_of_features(shape):
    backbone = Backbone(shape)
    assert backbone(frames(2, *shape)).shape == (2, backbone.features)


def test_it_stays_frozen_while_gradients_reach_the_pixels():
    backbone, batch = Backbone((3, 64, 64)).train(), frames(3, 3, 64, 64).requires_grad_()
    features = backbone(batch)
    features[0].sum().backward()
    assert batch.grad[0].any() and not batch.grad[1:].any()  # so no batch statistics
    assert all(weight.grad is None for weight in backbone.parameters())
