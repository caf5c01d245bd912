use std::ops::RangeInclusive;

use super::{Failure, Request};
use crate::store::{Kind, Resource, World};

/// A token is this and the key of the last item, so it outlives that item's deletion.
const TOKEN_PREFIX: &str = "after:";

/// One page, and the token for the next if there is one.
type Page<T> = Result<(Vec<T>, Option<String>), Failure>;

/// How one call pages.
pub(crate) struct Paging {
    /// The names of the request's parameters.
    pub size: &'static str,
    pub token: &'static str,
    pub sizes: RangeInclusive<usize>,
    /// The size when none is asked for. `None` means that everything comes at once.
    pub default: Option<usize>,
}

impl Paging {
    /// The key after which the requested page starts.
    pub fn after<'a>(&self, request: &'a Request) -> Result<&'a str, Failure> {
        let token = request
            .params
            .get(self.token)
            .filter(|token| !token.is_empty())
            .unwrap_or(TOKEN_PREFIX);
        token.strip_prefix(TOKEN_PREFIX).ok_or_else(|| {
            request
                .service
                .invalid(format!("{} is not valid", self.token))
        })
    }

    /// Cuts the requested page from items that are in key order.
    pub fn cut<T>(
        &self,
        request: &Request,
        items: impl Iterator<Item = T>,
        key: impl Fn(&T) -> &str,
    ) -> Page<T> {
        let after = self.after(request)?;
        let mut rest = items.skip_while(|item| key(item) <= after);
        let page: Vec<T> = rest.by_ref().take(self.size(request)?).collect();
        let token = rest
            .next()
            .map(|_| format!("{TOKEN_PREFIX}{}", page.last().map_or(after, &key)));
        Ok((page, token))
    }

    pub fn resources<'a>(
        &self,
        request: &Request,
        items: impl Iterator<Item = &'a Resource>,
    ) -> Page<&'a Resource> {
        self.cut(request, items, |resource| &resource.id)
    }

    /// A page of the kind's resources in the request's scope, or of those that the request names.
    pub fn named_or_all<'a>(
        &self,
        world: &'a World,
        request: &Request,
        kind: &Kind,
    ) -> Page<&'a Resource> {
        if request.keys.is_empty() {
            return self.resources(
                request,
                world.list(&request.scope, kind, self.after(request)?),
            );
        }
        let named: Result<_, _> = request
            .keys
            .iter()
            .map(|key| world.find(request, kind, key))
            .collect();
        Ok((named?, None))
    }

    fn size(&self, request: &Request) -> Result<usize, Failure> {
        let Some(asked) = request.params.get(self.size) else {
            return Ok(self
                .default
                .map_or(usize::MAX, |size| size.min(request.page_cap)));
        };
        match asked.parse::<usize>() {
            Ok(size) if self.sizes.contains(&size) => Ok(size.min(request.page_cap)),
            _ => {
                let (name, least, most) = (self.size, self.sizes.start(), self.sizes.end());
                Err(request.service.invalid(format!(
                    "{name} must be between {least} and {most}, not {asked}"
                )))
            }
        }
    }
}
