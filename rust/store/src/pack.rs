//! Writes a checked model as one `.glb` that names no other file.

use crate::limits::within;
use crate::model::{Blob, Model};
use gltf::json::buffer::View;
use gltf::json::image::MimeType;
use gltf::json::{Buffer, Index};

/// A model can name one file as many buffers.
const MAX_PACKED_BYTES: usize = 1 << 30;

pub fn pack(Model { mut root, buffers, pictures, .. }: Model) -> Result<Vec<u8>, String> {
    let loose =
        pictures.iter().zip(&root.images).filter(|(_, image)| image.buffer_view.is_none()).map(|(picture, _)| picture);
    within("bytes of data", buffers.iter().chain(loose).map(|blob| blob.length as usize).sum(), MAX_PACKED_BYTES)?;
    let mut data = Vec::new();
    let mut append = |blob: &Blob| {
        data.resize(data.len().next_multiple_of(4), 0);
        let start = data.len() as u64;
        blob.read(u64::MAX).map(|bytes| data.extend(bytes)).map(|()| start)
    };
    let starts = buffers.iter().map(&mut append).collect::<Result<Vec<_>, _>>()?;
    for view in &mut root.buffer_views {
        let offset = starts[view.buffer.value()] + view.byte_offset.map_or(0, |it| it.0);
        (view.buffer, view.byte_offset) = (Index::new(0), Some(offset.into()));
    }
    for (image, picture) in root.images.iter_mut().zip(&pictures) {
        image.mime_type =
            Some(MimeType(if picture.read(4)? == b"\x89PNG" { "image/png" } else { "image/jpeg" }.into()));
        if image.buffer_view.is_none() {
            let (byte_offset, byte_length) = (Some(append(picture)?.into()), picture.length.into());
            let (byte_stride, name, target, extensions, extras) = Default::default();
            let view =
                View { buffer: Index::new(0), byte_offset, byte_length, byte_stride, name, target, extensions, extras };
            image.buffer_view = Some(Index::push(&mut root.buffer_views, view));
        }
    }
    root.buffers = vec![Buffer {
        byte_length: data.len().into(),
        name: None,
        uri: None,
        extensions: None,
        extras: Default::default(),
    }];
    let (header, json) = (
        gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
        root.to_vec().map_err(|cause| cause.to_string())?,
    );
    gltf::Glb { header, json: json.into(), bin: Some(data.into()) }.to_vec().map_err(|cause| cause.to_string())
}
